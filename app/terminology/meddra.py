"""A MedDRA release, as a folder or a zip."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path, PurePath
from zipfile import ZipFile

from app.errors import UserError
from app.io.decoding import ENCODINGS
from app.terminology import file_contents
from app.terminology.dictionary import RELEASE_NAME, Branch, Dictionary, Query, Release, Term
from resources.translations import tr, tr_later

_TERMS, _RELEASE, _HIERARCHY = "llt.asc", "meddra_release.asc", "mdhier.asc"
_QUERIES, _MEMBERS = "smq_list.asc", "smq_content.asc"
_CODE, _NAME, _ANY = r"[0-9]{8}\$", r"[^$]+\$", r"[^$]*\$"
# What is said of a line that does not belong in each file, and how one that does begins.
_LINES = {
    _TERMS: (tr_later("Line {line} of {file} is not a MedDRA term."), f"{_CODE}{_NAME}{_CODE}{_ANY * 6}[YN]"),
    _HIERARCHY: (
        tr_later("Line {line} of {file} is not a path to an organ class."),
        f"{_CODE * 4}{_NAME * 4}{_ANY * 3}[YN]",
    ),
    _QUERIES: (
        tr_later("Line {line} of {file} is not a standardised query."),
        f"{_CODE}{_NAME}{_ANY * 5}[AIT]\\$[^$]+",
    ),
    _MEMBERS: (
        tr_later("Line {line} of {file} is not a term of a standardised query."),
        f"{_CODE * 2}[045]\\$[012]\\${_ANY * 2}[AIT]",
    ),
}
# A query's member is another query or a preferred term. Its lowest-level terms follow from the latter.
_CHILD, _PREFERRED, _NARROW, _ACTIVE = "0", "4", "2", "A"
# A release's language decides its encoding: Windows-1252 in Western Europe, and otherwise UTF-8. An accent among 80,000
# terms is too little to tell it from Korean by. UTF-8 cannot be mistaken, so a release saved as such loads too.
_WESTERN = ("english", "french", "dutch", "german", "italian", "portuguese", "spanish")

Records = list[list[str]]


def from_folder(folder: Path) -> Dictionary:
    """A release as unpacked keeps its files up to two folders down, in MedAscii."""
    found = chain.from_iterable(folder.glob("*/" * depth + "*.[aA][sS][cC]") for depth in range(3))
    return _release([str(path) for path in found], lambda name: file_contents.content(Path(name)))


def from_zip(path: Path) -> Dictionary:
    with ZipFile(path) as archive:

        def read(name: str) -> bytes:
            if archive.getinfo(name).flag_bits & 1:
                raise UserError(tr("It has a password. Unpack it, then choose the folder."))
            with archive.open(name) as member:
                return file_contents.bounded(member)

        return _release(archive.namelist(), read)


def _release(names: list[str], read: Callable[[str], bytes]) -> Dictionary:
    def lines(wanted: str, encodings: Iterable[str] = ENCODINGS) -> list[str]:
        found = [name for name in names if PurePath(name).name.lower() == wanted]
        if not found and wanted in (_TERMS, _RELEASE):
            raise UserError(tr("It has no {file}, which every MedDRA release has.", file=wanted))
        if len(found) > 1:
            raise UserError(tr("It holds several MedDRA releases. Choose the folder of one."))
        return [line.strip() for name in found for line in file_contents.text(read(name), encodings).split("\n")]

    version, language, *_ = [*lines(_RELEASE)[0].split("$"), ""]
    encodings = ("utf-8", "cp1252") if language.lower() in _WESTERN else ENCODINGS
    lowest, paths, queries, members = (_records(name, lines(name, encodings)) for name in _LINES)
    if not re.fullmatch(r"\d{1,2}\.\d", version):
        raise UserError(tr("Its {file} gives no version.", file=_RELEASE))
    if paths:
        _require_same_terms(lowest, paths)
    retired = tuple(Term(each[1], each[0], group=each[2]) for each in lowest if each[9] == "N")
    release = Release(
        retired,
        {code: name for each in paths for code, name in zip(each[1:4], each[5:8], strict=True)},
        tuple(Branch(each[0], each[1], each[2], each[3], each[11] == "Y") for each in paths),
        _queries(queries, members),
    )
    name = f"{RELEASE_NAME}{language.capitalize() or 'release'})"
    return Dictionary(name, "reaction", version, _terms(lowest, retired), version, release)


def _records(file: str, lines: list[str]) -> Records:
    fault, pattern = _LINES[file]
    fits = re.compile(rf"{pattern}(?:\$|$)").match
    for number, line in enumerate(lines, 1):
        if line and not fits(line):
            raise UserError(tr("{cause} The file may be damaged.", cause=tr(fault, line=number, file=file)))
    return [line.split("$") for line in lines if line]


def _terms(lowest: Records, retired: Iterable[Term]) -> tuple[Term, ...]:
    """E2B takes only current lowest-level terms. The wording of a retired one leads to its preferred term."""
    wordings = defaultdict(list)
    for term in retired:
        wordings[term.group].append(term.name)
    return tuple(Term(each[1], each[0], tuple(wordings[each[0]]), each[2]) for each in lowest if each[9] == "Y")


def _require_same_terms(lowest: Records, paths: Records) -> None:
    """A file that was cut off at the end of a line, or comes from another release, shows only in this."""
    placed = {each[0] for each in paths if each[11] == "Y"}
    for lacking, codes in ((_TERMS, placed - {e[0] for e in lowest}), (_HIERARCHY, {e[2] for e in lowest} - placed)):
        if codes:
            raise UserError(
                tr(
                    "Its {file} lacks the preferred term {code}. The file is cut short, or is of another release.",
                    file=lacking,
                    code=min(codes),
                )
            )


def _queries(queries: Records, members: Records) -> tuple[Query, ...]:
    if odd := {each[0] for each in queries if each[7] == _ACTIVE} - {each[0] for each in members}:
        raise UserError(
            tr("Its {file} lacks the query {code}. The file is missing or cut short.", file=_MEMBERS, code=min(odd))
        )
    listed: dict[tuple[str, str], list[str]] = defaultdict(list)
    for query, code, level, scope, _, _, status, *_ in members:
        if status == _ACTIVE and level in (_CHILD, _PREFERRED):
            listed[query, "children" if level == _CHILD else "narrow" if scope == _NARROW else "broad"].append(code)
    return tuple(
        Query(
            code,
            name,
            narrow=tuple(listed[code, "narrow"]),
            broad=tuple(listed[code, "broad"]),
            children=tuple(listed[code, "children"]),
            algorithm=None if algorithm == "N" else algorithm,
        )
        for code, name, _, _, _, _, _, status, algorithm, *_ in queries
        if status == _ACTIVE
    )
