"""The dev figures of `docs/evaluation/triage.md`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from inference.analysis import Document, Triage
from inference.scheme import LANGUAGES, OUTCOMES
from inference.training.corpora import public, written
from inference.training.triage.examples import targets_of
from inference.training.triage.plot import Curves, draw, reliability
from inference.training.triage.statements import dev_statements
from inference.triage import Triager
from inference.triage.model import COMBINED, SERIOUS

CORPORA = ("vaers", "vaers_modern")


def report(shared: Path, pack: Path, plot: Path) -> dict[str, dict[str, float]]:
    """The figures of each dev set, for the `triage.*` files in the folder `pack`. Draws the calibration to `plot`."""
    triager = Triager(pack)
    sets = {name: public(shared, f"{name}.dev") for name in CORPORA}
    sets |= {f"written_{lang}": [d for d in written("dev") if d["lang"] == lang] for lang in LANGUAGES}
    results = {name: triager.assess([d["text"] for d in documents]) for name, documents in sets.items()}
    scores = {f"triage {name}": figures(sets[name], results[name]) for name in sets}
    curves = {name: _curves(sets[name], results[name]) for name in CORPORA}
    for name in CORPORA:
        scores[f"triage {name}"] |= _combinations(sets[name], results[name])
        scores[f"triage {name}"] |= {f"calibration error {o}": round(c.error, 4) for o, c in curves[name].items()}
    draw(curves, plot)
    return scores | _statements(triager)


def _statements(triager: Triager) -> dict[str, dict[str, float]]:
    """For each language, the share of each criterion's statements that `look_first` flags."""
    statements = dev_statements()
    flags: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for statement, triage in zip(statements, triager.assess([s.text for s in statements]), strict=True):
        for name in ("flagged", f"look_first {statement.criterion}"):
            flags[f"triage statements_{statement.lang}"][name].append(triage.look_first)
    return {name: {k: round(sum(v) / len(v), 4) for k, v in shares.items()} for name, shares in flags.items()}


def figures(documents: Sequence[Document], results: Sequence[Triage]) -> dict[str, float]:
    """F1 as `score.py` counts it, and what `look_first` and the queue's order find. A share of nothing is left out."""
    truth = dict(zip((*OUTCOMES, "serious"), targets_of(documents).T.astype(bool), strict=True))
    flagged = np.array([triage.look_first for triage in results])
    assessed = np.array([triage.assessed for triage in results])
    found = {"reports": len(results), "flagged": flagged.mean(), "not assessed": (~assessed).mean()}
    for name in OUTCOMES:
        said = np.array([triage.assessed and triage.outcomes[name].predicted for triage in results])
        if truth[name].any():
            found[f"f1 {name}"] = 2 * (said & truth[name]).sum() / (said.sum() + truth[name].sum())
    for name in (*SERIOUS, "serious"):
        if truth[name].any():
            found |= {f"reports {name}": truth[name].sum(), f"look_first {name}": flagged[truth[name]].mean()}
    chances = np.array([1 if triage.serious is None else triage.serious for triage in results])
    for name, priority in {"": np.array(list(map(_band, results))) + chances, " by probability": chances}.items():
        first_fifth = np.argsort(-priority, kind="stable")[: len(results) // 5]
        found[f"serious in first fifth{name}"] = truth["serious"][first_fifth].sum() / truth["serious"].sum()
    return {name: round(float(value), 4) for name, value in found.items()}


def _combinations(documents: Sequence[Document], results: Sequence[Triage]) -> dict[str, float]:
    """F1 of each combination of the first three outcomes, and their mean by the number of reports."""
    truth = ["+".join(name for name in COMBINED if d["outcomes"][name]) or "none" for d in documents]
    said = ["+".join(name for name in COMBINED if t.assessed and t.outcomes[name].predicted) or "none" for t in results]
    names = sorted({*truth, *said})
    found = {f"f1 only {name}": f1 for name, f1 in zip(names, f1_score(truth, said, average=None), strict=True)}
    found["f1 combinations"] = f1_score(truth, said, average="weighted")
    return {name: round(float(f1), 4) for name, f1 in found.items()}


def _band(triage: Triage) -> int:
    """As in the queue: what was not assessed or has a criterion proposed, then the rest of `look_first`."""
    stated = any(prompt.criterion != "er_visit" and not prompt.set_aside for prompt in triage.prompts)
    proposed = not triage.assessed or stated or any(triage.outcomes[name].predicted for name in SERIOUS)
    return proposed + triage.look_first


def _curves(documents: Sequence[Document], results: Sequence[Triage]) -> Curves:
    truth = targets_of(documents)[[triage.assessed for triage in results]]
    chances = np.array(
        [[*(t.outcomes[name].probability for name in OUTCOMES), t.serious] for t in results if t.assessed]
    )
    return {name: reliability(chances[:, at], truth[:, at]) for at, name in enumerate((*OUTCOMES, "serious"))}
