"""Trains a whole pack: `python -m inference.training SHARED OUT`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import torch
import typer
from tokenizers import Tokenizer

from inference import pack
from inference.training import calibration, corpora, fit, graphs, packing, passages, triage, variation, vocabulary
from inference.training.network import Network

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VOCABULARY = 40_000
# Each corpus's share of the training tokens.
MIX = {
    "written": 36,
    "fda_vaers": 17,
    "maccrobat": 12,
    "phee": 12,
    "quaero": 4,
    "bc5cdr": 7,
    "ade_corpus": 2.5,
    "psytar": 2.5,
    "labelled_vaers": 5,
    "tac2017": 2,
}


def main(
    shared: Annotated[Path, typer.Argument(help="The folder that holds corpora/ and terms/.")],
    out: Annotated[Path, typer.Argument(help="The new pack's folder.")],
    start_from: Annotated[Path | None, typer.Option(help="A pack to go on from. Its triage is kept.")] = None,
    encoder: Annotated[str, typer.Option(help="A BERT with a Unigram tokenizer, by name or folder.")] = ENCODER,
    tokens: int = 6_000_000,
    rate: float = 2.5e-4,
    seed: int = 1,
    version: str = "1.0",
) -> None:
    if out.exists() and any(out.iterdir()):
        raise typer.BadParameter(f"{out} is not empty.")
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    if start_from:
        source = pack.Pack.open(start_from)
        network, tokenizer = graphs.restore(source), Tokenizer.from_file(str(start_from / pack.TOKENIZER))
        training = source.manifest.training
        for path in start_from.glob("triage.*"):
            shutil.copy(path, out)
    else:
        tokenizer, rows = vocabulary.prune(encoder, _texts(shared), VOCABULARY)
        network, training = Network.pretrained(encoder, rows), {"encoder": encoder, "stages": []}
        triage.train(shared, out)
    with TemporaryDirectory() as run:
        fit.fit(network, passages.stream(shared, MIX, tokenizer, seed), tokens, rate, Path(run))
    stages = [*training["stages"], {"tokens": tokens, "rate": rate, "seed": seed, "mix": MIX}]
    made = calibration.calibrate(packing.write(network, tokenizer, out, version, training | {"stages": stages}), shared)
    print(f"The pack {made.name} is in {out}.")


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
