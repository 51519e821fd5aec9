"""Trains a whole pack: `python -m inference.training SHARED OUT`."""

import random
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from msgspec.structs import replace
from tokenizers import Tokenizer

from inference import pack
from inference.analysis import Document
from inference.scheme import LANGUAGES
from inference.training import (
    calibration,
    corpora,
    distillation,
    encoders,
    fit,
    graphs,
    packing,
    passages,
    pruning,
    targets,
    triage,
    variation,
    vocabulary,
)
from inference.training.cases import calibration as case_calibration
from inference.training.cases import corpus, fitting
from inference.training.coding.__main__ import train as train_coding
from inference.training.frozen_layers import freeze_below
from inference.training.site import words

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VOCABULARY = 40_000
# Each corpus's share of the training tokens.
MIX = {
    "written": 36,
    "fda_vaers": 17,
    "maccrobat": 12,
    "phee": 17,
    "quaero": 4,
    "bc5cdr": 7,
    "ade_corpus": 2.5,
    "psytar": 2.5,
    "labelled_vaers": 5,
    "tac2017": 2,
}
# The share of answered reports while the case model and the encoder are trained together. The rest is the mix above.
ANSWERED = 62
# With frozen layers, so many passages of that mix are repeated, since a new one must pass through those layers.
REPEATED_PASSAGES = 12_000

# The most texts of each corpus that new words and distillation read, beside the answered reports.
UNANSWERED = {
    "vaers_modern.train": 700,
    "vaers_more.text": 700,
    "cases_en_ccby.text": 300,
    "cases_fr_ccby.text": 200,
    "phee.train": 1500,
    "fda_vaers.train": 300,
    "maccrobat.train": 100,
}


def main(
    shared: Annotated[Path, typer.Argument(help="The folder that holds corpora/ and terms/.")],
    out: Annotated[Path, typer.Argument(help="The new pack's folder.")],
    start_from: Annotated[
        Path | None, typer.Option(help="A pack to go on from. Its triage and coding are kept.")
    ] = None,
    encoder: Annotated[str, typer.Option(help="A BERT with a Unigram tokenizer, by name or folder.")] = ENCODER,
    tokens: Annotated[int, typer.Option(help="For the spans and links alone.")] = 6_000_000,
    rate: float = 2.5e-4,
    width: Annotated[int | None, typer.Option(help="Then narrows each feed-forward layer to so many units.")] = None,
    new_words: Annotated[int, typer.Option(help="Then gives so many of the domain's words a token each.")] = 0,
    drop_layer: Annotated[list[int] | None, typer.Option(help="Then removes this layer, counted from 1.")] = None,
    distil_tokens: Annotated[int, typer.Option(help="For the other layers to make up for those.")] = 2_000_000,
    case_epochs: Annotated[int, typer.Option(help="Then for the case model alone, over the answers.")] = 10,
    case_tokens: Annotated[int, typer.Option(help="Last, for the case model and the encoder together.")] = 0,
    case_layers: Annotated[int | None, typer.Option(help="Only so many top layers then train. For a CPU.")] = None,
    blend: Annotated[float, typer.Option(help="The share of the weights before that last stage to keep.")] = 0.3,
    seed: int = 1,
    device: Annotated[str, typer.Option(help="cpu or cuda.")] = "cpu",
    version: str = "rebuilt",
    unrounded: Annotated[Path | None, typer.Option(help="A file for the weights before their rounding.")] = None,
) -> None:
    if out.exists() and any(out.iterdir()):
        raise typer.BadParameter(f"{out} is not empty.")
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    if start_from:
        source = pack.Pack.open(start_from)
        network, tokenizer = graphs.restore(source), Tokenizer.from_file(str(start_from / pack.TOKENIZER))
        training = source.manifest.training
        for name in source.untrained:
            shutil.copy(start_from / name, out)
    else:
        tokenizer, rows = vocabulary.prune(encoder, _texts(shared), VOCABULARY)
        network, training = encoders.network(encoder, rows), {"encoder": encoder, "stages": []}
        triage.train(shared, out)
        train_coding(shared, seed=seed).write(out / pack.CODING)
    stages = list(training["stages"])
    if tokens:
        fit.fit(network, stream(shared, MIX, tokenizer, seed), fit.Schedule(tokens, rate, seed, device))
        stages.append({"tokens": tokens, "rate": rate, "seed": seed, "mix": MIX})
    answered = corpus.real(shared) + corpus.invented()
    texts = [each["text"] for each in filterfalse(corpus.is_held_out, answered)]
    if width:
        chance = random.Random(seed)
        bare = [passages.UNLABELLED | {"text": text} for text in chance.sample(texts, 150)]
        sample = [passage for each in bare for passage in passages.passages(each, tokenizer, chance)]
        pruning.narrow(network, [*sample, *islice(stream(shared, MIX, tokenizer, seed), 250)], width)
        stages.append({"width": width, "seed": seed})
    if new_words or drop_layer:
        teacher, texts = distillation.Teacher(network, tokenizer), texts + _unanswered(shared, answered, seed)
        if new_words:
            tokenizer = words.extend(network, tokenizer, [{"text": text, "case": text} for text in texts], new_words)
            taken = teacher.teach_words(network, tokenizer, texts, seed, device)
            stages.append({"new_words": new_words, "tokens": taken, "seed": seed})
        if drop_layer:
            distillation.drop_layers(network, drop_layer)
            teacher.teach(network, tokenizer, texts, fit.Schedule(distil_tokens, rate, seed, device))
            stages.append({"dropped_layers": drop_layer, "tokens": distil_tokens, "rate": rate, "seed": seed})
    if case_epochs or case_tokens:
        spans = packing.write(network, tokenizer, out, version, training)
        reports = list(fitting.prepare(spans, list(filterfalse(corpus.is_held_out, answered)), tokenizer))
        fitting.fit_head(network.case or network.add_case_head(), reports, case_epochs, seed)
        if case_tokens:
            cases = fitting.stream([report.passage for report in reports], random.Random(seed))
            marked = stream(shared, MIX, tokenizer, seed)
            if case_layers:
                freeze_below(network, case_layers)
                marked = fitting.stream(list(islice(marked, REPEATED_PASSAGES)), random.Random(seed))
            both = passages.mixed([(cases, ANSWERED), (marked, 100 - ANSWERED)])
            before = {name: weights.clone() for name, weights in network.state_dict().items()}
            fit.fit(network, both, fit.Schedule(case_tokens, rate / 2, seed, device))
            # The mean of two sets of weights along one run does better on unseen reports than either.
            network.load_state_dict({name: now.lerp(before[name], blend) for name, now in network.state_dict().items()})
        stage = {"answers": len(reports), "epochs": case_epochs, "tokens": case_tokens, "layers": case_layers}
        stages.append(stage | {"rate": rate / 2, "seed": seed, "blend": {"before": blend}})
    if unrounded:
        torch.save(network.state_dict(), unrounded)
    made = packing.write(network, tokenizer, out, version, training | {"stages": stages})
    made = calibrated(made, shared, list(filter(corpus.is_held_out, answered)))
    print(f"The pack {made.name} is in {out}.")


def stream(shared: Path, mix: dict[str, float], tokenizer: Tokenizer, seed: int) -> Iterator[passages.Passage]:
    """Passages without end, with some drugs and reactions swapped. `mix` gives each corpus's share of the tokens."""
    chance = random.Random(seed)
    pools, plain = variation.pools(shared, corpora.written("train")), targets.plain_words(shared)

    def cut(document: Document, shares: tuple[float, ...]) -> Iterator[passages.Passage]:
        varied = variation.vary(document, pools, chance.choice(shares), chance)
        return passages.passages(varied, tokenizer, chance, plain)

    sources = []
    for name, share in mix.items():
        varied = partial(cut, shares=(0, 0.35, 0.7) if name == "written" else (0, 0, 0, 0.4))
        sources.append((passages.cycle(_corpus(shared, name, "train"), varied, chance), share))
    return passages.mixed(sources)


def calibrated(source: pack.Pack, shared: Path, answered: list[Document]) -> pack.Pack:
    """Spans are fitted on every second dev report, and the manifest gets the others' figures. Items, on `answered`."""
    sets = {name: _corpus(shared, name, "dev") for name in ("fda_vaers", "maccrobat", "labelled_vaers")}
    sets |= {lang: [d for d in corpora.written("dev") if d["lang"] == lang] for lang in LANGUAGES}
    fitted = np.concatenate([calibration.judge(source, documents[::2]) for documents in sets.values()])
    held = {name: calibration.judge(source, documents[1::2]) for name, documents in sets.items()}
    held["all"] = np.concatenate(list(held.values()))
    made = calibration.calibrate(source, fitted, [fitted])
    if made.decides_cases:
        made = case_calibration.calibrate(made, case_calibration.judge(made, answered).items)
    scores = {f"confident {name}": calibration.confidence(made, spans) for name, spans in held.items()}
    return pack.Pack.seal(made.folder, replace(made.manifest, scores=scores))


def _corpus(shared: Path, name: str, split: str) -> list[Document]:
    if name == "written":
        return corpora.written(split)
    return (
        corpora.labelled_vaers(shared, split)
        if name == "labelled_vaers"
        else corpora.with_coverage(shared, name, split)
    )


def _unanswered(shared: Path, answered: list[Document], seed: int) -> list[str]:
    known, chance, texts = {each["id"] for each in answered}, random.Random(seed), []
    for name, most in UNANSWERED.items():
        others = [each["text"] for each in corpora.public(shared, name) if each["id"] not in known]
        texts += chance.sample(others, min(most, len(others)))
    return texts


def _texts(shared: Path) -> list[str]:
    """What the vocabulary must cover."""
    written = corpora.written("train")
    public = [name for name in MIX if name not in ("written", "labelled_vaers")]
    documents = [each for name in public for each in corpora.public(shared, f"{name}.train")]
    documents += corpora.public(shared, "vaers.train")[:6000] + written * 2
    terms = [" ".join(names) for pool in variation.pools(shared, written).values() for names in pool]
    return [document["text"] for document in documents] + terms


if __name__ == "__main__":
    typer.run(main)
