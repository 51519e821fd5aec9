"""The terms of MedDRA that name a test. E2B wants the test alone, since its result has a field of its own."""

import re
from functools import cache

from msgspec.structs import replace

from app.terminology.dictionary import Dictionary
from app.terminology.hierarchy import Meddra
from inference.text.folding import fold_key
from inference.text.rule_files import either, merged

INVESTIGATIONS = "10022891"


def is_investigation(meddra: Meddra, code: str | None) -> bool:
    return any(lineage.organ_class.code == INVESTIGATIONS for lineage in meddra.lineages(code))


def bare_tests(meddra: Meddra) -> Dictionary:
    """The investigations that state no result. "Sodium low" does, and so does any term under "... decreased"."""
    whole = meddra.dictionary()
    bare = {
        term.code
        for term in whole.terms
        if term.code == term.group and is_investigation(meddra, term.code) and not _states_result(term.name)
    }
    return replace(whole, terms=tuple(t for t in whole.terms if t.group in bare and not _states_result(t.name)))


def _states_result(name: str) -> bool:
    return bool(_results().search(fold_key(name)))


@cache
def _results() -> re.Pattern[str]:
    return re.compile(either(merged("terminology")["test_names"]["results"]))
