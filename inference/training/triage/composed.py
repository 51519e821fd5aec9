"""Short invented reports, joined at random from `sentences/`: stated outcomes, and harmless lookalikes."""

import random
import tomllib
from pathlib import Path

from inference.analysis import Document
from inference.scheme import LANGUAGES, OUTCOMES

SENTENCES = Path(__file__).parent / "sentences"
_SHARES = {"death": 0.07, "hospitalisation": 0.12, "er_visit": 0.2, "life_threatening": 0.04, "disability": 0.04}


def composed(seed: int, each: int) -> list[Document]:
    """`each` reports a language."""
    rng = random.Random(seed)
    parts = {lang: tomllib.loads((SENTENCES / f"{lang}.toml").read_text(encoding="utf-8")) for lang in LANGUAGES}
    return [_report(rng, lang, parts[lang]) for lang in LANGUAGES for _ in range(each)]


def _report(rng: random.Random, lang: str, parts: dict[str, list[str]]) -> Document:
    outcomes = {name: rng.random() < _SHARES[name] for name in OUTCOMES}
    serious = any(outcomes[name] for name in OUTCOMES if name != "er_visit")
    # The emergency sentences send the patient home, and the harmless ones deny things, so neither joins an outcome.
    outcomes["er_visit"] &= not outcomes["hospitalisation"]
    harmless = 0 if serious else rng.choice((0, 1) if outcomes["er_visit"] else (0, 1, 1, 2, 3))
    rest = rng.sample(parts["neutral"], rng.choice((0, 0, 1, 2))) + rng.sample(parts["harmless"], harmless)
    rest += [rng.choice(parts[name]) for name in OUTCOMES if outcomes[name]]
    rng.shuffle(rest)
    opening = [] if rest and rng.random() < 0.1 else [rng.choice(parts["opening"])]
    slots = {name: rng.choice(parts[name]) for name in ("who", "drug", "kin")}
    event = rng.choice(parts["grave" if serious and rng.random() < 0.7 else "mild"])
    text = " ".join(opening + rest).format(event=event, **slots)
    return {"corpus": "composed", "lang": lang, "text": text, "outcomes": outcomes}
