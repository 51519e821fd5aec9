"""Trains the coding model and puts it into a pack: `python -m inference.training.coding SHARED PACK`."""

import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import torch
import typer

from inference import pack
from inference.coding.features import key
from inference.coding.model import CodingModel
from inference.text.folding import fold_words
from inference.training.coding import fusion, pairs, vectors, vocabulary
from inference.training.coding.assembly import assemble
from inference.training.coding.pairs import Pair

# The share of each source that the table does not see until the network is fitted.
HELD_OUT = {"tac2017": 0.25, "psytar": 0.2, "written": 0.04, "hpo": 0.02}
EPOCHS, SLIPS = 10, 200


def main(
    shared: Annotated[Path, typer.Argument(help="The folder that holds coding/, corpora/, signals/ and terms/.")],
    folder: Annotated[Path, typer.Argument(help="The pack whose coding model is replaced.")],
    epochs: int = EPOCHS,
    seed: int = 1,
) -> None:
    target = pack.Pack.open(folder)
    train(shared, epochs, seed).write(folder / pack.CODING)
    print(f"The pack {pack.Pack.seal(folder, target.manifest).name} is in {folder}. Train its case model again.")


def train(shared: Path, epochs: int = EPOCHS, seed: int = 1) -> CodingModel:
    torch.manual_seed(seed)
    given, reported = pairs.read(shared), pairs.reported(shared)
    names = _names(shared, given)
    own = [Pair(name, name, dictionary, "name", name) for dictionary, listed in names.items() for name in listed]
    english = vocabulary.english_words(shared, given, [pair.name for pair in own])
    rows = vocabulary.choose((fold_words(pair.wording) for pair in own + given), english)
    table = vectors.Table(rows, vocabulary.taught(english))

    seen = own + [pair for pair in given if not _is_held_out(pair)]
    vectors.fit(table, vectors.Lessons(seen, rows, seed), epochs)
    chance = random.Random(seed)
    slips = [pair._replace(wording=pairs.misspelt(pair.name, chance)) for pair in chance.sample(own, SLIPS)]
    weighed = fusion.fitted(assemble(table, seen, reported), [*filter(_is_held_out, given), *slips], names, seed)

    vectors.fit(table, vectors.Lessons(own + given, rows, seed + 1), -(-epochs // 3), vectors.RATE / 2)
    made = assemble(table, given, reported)
    return replace(made, hidden=weighed.hidden, output=weighed.output, sure_from=weighed.sure_from)


def _names(shared: Path, given: list[Pair]) -> dict[str, list[str]]:
    found = defaultdict(set, {pairs.TERMS: set(pairs.term_names(shared).values())})
    for pair in given:
        found[pair.dictionary].add(pair.name)
    return {dictionary: sorted(names) for dictionary, names in found.items()}


def _is_held_out(pair: Pair) -> bool:
    return key(pair.group) % 100 < 100 * HELD_OUT[pair.source.split()[0]]


if __name__ == "__main__":
    typer.run(main)
