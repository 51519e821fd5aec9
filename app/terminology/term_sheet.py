"""Any sheet of terms, such as a site's formulary. Its headings say which column is which."""

import re

from app.errors import UserError
from app.terminology.dictionary import Dictionary, Kind
from app.terminology.file_contents import Rows
from app.terminology.public_lists import merge_terms
from inference.text.folding import fold_words
from inference.text.rule_files import merged
from resources.translations import tr

_TITLE_ROWS = 20
# A heading has the first role that fits it. Of the three that may name the term, the earliest that is present does.
_ROLES = ("version", "other", "code", "synonym", "lowest", "term", "name")
_NAMING = ("lowest", "term", "name")


def read(name: str, kind: Kind, sheets: dict[str, Rows]) -> Dictionary:
    for rows in sheets.values():
        if (at := _heading_row(rows)) is not None:
            return _headed(name, kind, rows[at], rows[at + 1 :])
    rows = next(filter(None, sheets.values()), [])
    if any(any(row[1:]) for row in rows):
        raise UserError(
            tr("No column is headed “Term”, “Name” or “Substance”. Add a heading, and “Code” over the codes.")
        )
    return Dictionary(name, kind, None, merge_terms((row[0], "", ()) for row in rows))


def _role(heading: str) -> str | None:
    plain, patterns = fold_words(heading), merged("terminology")["headings"]
    return next((role for role in _ROLES if len(plain) < 40 and re.search("|".join(patterns[role]), plain)), None)


def _heading_row(rows: Rows) -> int | None:
    """The row with the most headings that are understood, so that a title such as "Drug list" is passed over."""
    if not any(any(row[1:]) for row in rows):
        # In a bare list "Allergic reaction" is a term, and only a word such as "Reaction" is a heading.
        words = fold_words(rows[0][0]).split() if rows else []
        return 0 if words and all(_role(word) in _NAMING or word == "preferred" for word in words) else None
    roles = [[role for role in map(_role, row) if role] for row in rows[:_TITLE_ROWS]]
    named = [at for at, found in enumerate(roles) if set(found) & set(_NAMING) and sum(map(bool, rows[at])) > 1]
    return max(named, key=lambda at: len(roles[at]), default=None)


def _headed(name: str, kind: Kind, headings: list[str], rows: Rows) -> Dictionary:
    roles = [_role(heading) for heading in headings]
    columns = {role: [at for at, each in enumerate(roles) if each == role] for role in _ROLES}
    term, *others = (at for role in _NAMING for at in columns[role])
    code = _code_column(headings, term, columns["code"])
    versions = {row[at] for row in rows for at in columns["version"][:1]} - {""}
    stated = re.search(r"meddra[ _v-]*(\d\d[._]\d)(?!\d)", " ".join((*headings, name)), re.IGNORECASE)
    version = versions.pop() if len(versions) == 1 else stated[1].replace("_", ".") if stated else None
    terms = merge_terms(
        (
            row[term],
            "" if code is None else row[code],
            [*(row[at] for at in others), *(each for at in columns["synonym"] for each in re.split("[|;]", row[at]))],
        )
        for row in rows
    )
    meddra = None
    if kind == "reaction" and code is not None and re.search(r"\b(?:meddra|llt|pt)\b", fold_words(headings[code])):
        # Excel keeps version 27.0 as the number 27.
        numbered = re.fullmatch(r"(\d\d)(\.\d)?", version or "")
        if numbered and all(re.fullmatch("1[0-9]{7}", each.code) for each in terms if each.code):
            meddra = version = numbered[1] + (numbered[2] or ".0")
    return Dictionary(name, kind, version, terms, meddra)


def _code_column(headings: list[str], term: int, codes: list[int]) -> int | None:
    """ "LLT code" goes with "LLT name". A code of another MedDRA level would be the wrong code for the term."""

    def level(at: int) -> set[str]:
        return set(fold_words(headings[at]).split()) & {"llt", "pt"}

    fitting = [at for at in codes if not (level(at) and level(term)) or level(at) == level(term)]
    return max(fitting, key=lambda at: (level(at) == level(term), "meddra" in fold_words(headings[at])), default=None)
