"""Filling the register of the site's own products from a sheet."""

from pathlib import Path

from msgspec.structs import replace

from app.case.model import Code
from app.intake import product_sheet
from app.operations.coding import Coder
from app.progress import Progress, no_progress
from app.settings import Product
from app.terminology import products


def read(coder: Coder, path: Path, progress: Progress = no_progress) -> tuple[Product, ...]:
    """The sheet's products, with each labelled reaction coded where that is sure. Nothing is stored."""
    lexicon = coder.lexicon()

    def term(words: str) -> Code | None:
        return (lexicon.meddra.current(words) or lexicon.meddra.named(words)) if lexicon.meddra else None

    found = product_sheet.read(path, coder.workspace.settings.country, term)
    lexicon.prepare(progress)
    coded: list[Product] = []
    for done, product in enumerate(found):
        progress(done, len(found))
        coded += lexicon.with_coded_labels([product])
    return tuple(coded)


def load(coder: Coder, path: Path) -> int:
    """Adds the sheet to the register, and returns how many products it held."""
    found, seen = read(coder, path), coder.workspace.settings
    coder.workspace.change_settings(replace(seen, products=products.merged(seen.products, found)), seen=seen)
    return len(found)
