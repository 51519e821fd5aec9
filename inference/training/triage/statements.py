"""Short invented drug reports that each state one criterion, or none."""

import tomllib
from typing import NamedTuple

from inference.training.triage.composed import SENTENCES


class Statement(NamedTuple):
    lang: str
    criterion: str
    text: str


def dev_statements() -> list[Statement]:
    tables = tomllib.loads((SENTENCES / "statements.dev.toml").read_text(encoding="utf-8"))
    return [
        Statement(lang, criterion, text)
        for lang, table in tables.items()
        for criterion, texts in table.items()
        for text in texts
    ]
