"""What a sheet's columns can fill, and the guess from their headers."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from app.case.model import CRITERIA, SECTIONS
from inference.analysis import DateOrder
from inference.text.folding import fold_words, has_hangul
from inference.text.rule_files import any_word, by_language, either, merged
from inference.values.dates import ORDERS

_DATA = merged("headers")
_HEADERS: dict[str, list[str]] = _DATA["targets"]
_WORDS: dict[str, list[str]] = _DATA["words"]

TARGETS = {target: names[0] for target, names in _HEADERS.items()}
SECTION_OF = dict(
    zip(("history", "current_illness", "tests", "other_medicines", "allergies", "comments"), SECTIONS, strict=True)
)
TEXTS = ("narrative", *SECTION_OF)
DRUGS = ("drug", "concomitant")
OF_DRUG = ("role", "dose", "frequency", "route", "lot", "indication", "drug_start", "drug_end", "action", "causality")
OF_REACTION = ("onset", "outcome", "serious")
REPEATABLE = (*TEXTS, *DRUGS, "reaction")
DATES = ("received", "day_zero", "birth_date", "drug_start", "drug_end", "onset", "death_date")
AMOUNTS = ("age", "weight", "height", "height_and_weight", "dose")
ANSWERS = ("serious", *CRITERIA, "emergency_visit")
LONGEST_HEADER = 120

_UNIT_OF: dict[str, str] = {word: unit for unit, words in _DATA["units"].items() for word in words}
_DAY, _YEAR = either(_DATA["day"]), either(_DATA["year"])
_FORMAT = re.compile(rf"\b(?:(?:(?P<dmy>{_DAY} ?mm?)|(?P<mdy>mm? ?{_DAY})) ?{_YEAR}+|(?P<ymd>{_YEAR}+ ?mm ?{_DAY}))\b")
_UNIT = re.compile(rf"(?: {any_word('before_unit')})? \S+$")
_ASIDE = re.compile("|".join(_DATA["asides"]))
_NUMBER = re.compile(r"(?:#|n[°º] ?)?(?<!\d)(\d\d?)(?!\d)", re.IGNORECASE)
_PROSE_WORDS, _CLAUSE_WORDS = 8, 5
_BETWEEN_ITEMS = re.compile(r"[;,|•\n()\[\]]|<br ?/?>| - ", re.IGNORECASE)
# The targets of one column, by what the parts of its header name: "Sex/Age", "Dose/Route".
_JOINED = {
    frozenset(parts): target
    for target, *parts in (
        ("sex_and_age", "sex", "age"),
        ("height_and_weight", "height", "weight"),
        ("dose", "dose", "frequency"),
        ("dose", "dose", "route"),
        ("dose", "dose", "frequency", "route"),
    )
}


def words(text: str) -> str:
    """Lower case, without accents or punctuation."""
    return fold_words(text.replace("º", "°"))


_TARGET_OF = {words(name).replace(" ", ""): target for target, names in _HEADERS.items() for name in names}


@lru_cache(maxsize=1024)
def unit_in(header: str) -> str | None:
    """As in "Age (months)"."""
    return _UNIT_OF.get(words(header).rpartition(" ")[2])


def parts_of(header: str) -> list[str]:
    """As in "Height (cm) / Weight (kg)"."""
    return [part.strip() for part in re.split("[/&]", header)]


def order_in(header: str) -> DateOrder | None:
    """As in "Onset (dd/mm/yyyy)"."""
    found = _FORMAT.search(words(header))
    return next((order for order in ORDERS if found and found[order]), None)


def number_in(header: str) -> int | None:
    """As in "Drug 2" and "Dose 2 (mg)"."""
    found = _NUMBER.search(header)
    return int(found[1]) if found else None


@lru_cache(maxsize=1024)
def language(header: str) -> str | None:
    said = words(header)
    own = (lang for lang, file in by_language("headers").items() if set(said.split()) & set(file.get("own_words", ())))
    return "ko" if has_hangul(said) else next(own, None)


def says_suspect(header: str) -> bool:
    return any(word.rstrip("0123456789") in _WORDS["suspect"] for word in words(header).split())


def asks_if_suspect(header: str) -> bool:
    """As "Suspected?" does, and "Overdose suspected?" does not."""
    return says_suspect(header) and (_ASIDE.sub("", words(header)) in _WORDS["suspect"] or target_of(header) == "drug")


@lru_cache(maxsize=1024)
def speaks_of(subject: str, header: str) -> bool:
    return any(word.startswith(tuple(_WORDS[subject])) for word in words(header).split())


def under(heading: str, header: str) -> str:
    """The lower cell of a header of two rows, with the upper one where that gives it its meaning: "Drug", "Name"."""
    if target_of(both := f"{heading} {header}".strip()) not in (None, target_of(header)):
        return both
    return heading if words(header) in _WORDS["name"] and target_of(heading) in REPEATABLE else header


def may_hold_outcomes(header: str) -> bool:
    return words(header) in _WORDS["course"]


def may_count_rows(header: str) -> bool:
    return words(header) in _WORDS["counter"]


@lru_cache(maxsize=4096)
def target_of(header: str) -> str | None:
    """The target that a header names. An aside that could change its meaning, as in "Age (mother)", leaves none."""
    if target := _named(header):
        return target
    # As in "Drug 2 dose" and "Dose 2 (mg)".
    if number := _NUMBER.search(header):
        before, after = header[: number.start()], header[number.end() :]
        target = _named(f"{before} {after}")
        if not target and _named(before) in (*DRUGS, "reaction"):
            target = _named(after)
        return target if target in (*DRUGS, *OF_DRUG, "reaction", *OF_REACTION) else None
    return None


def _named(header: str) -> str | None:
    said = words(header)
    bare = _ASIDE.sub("", _FORMAT.sub("", said).strip())
    for candidate in (said, bare):
        if target := _TARGET_OF.get(candidate.replace(" ", "")):
            return target
    if unit_in(header):
        target = _TARGET_OF.get(_UNIT.sub("", bare).replace(" ", ""))
        return target if target in AMOUNTS else None
    named = (_ASIDE.sub("", part) for part in map(words, re.split("[/(),&]", header)) if part and part not in _UNIT_OF)
    if target := _JOINED.get(frozenset(_TARGET_OF.get(part.replace(" ", ""), "") for part in named)):
        return target
    # The same header in two languages, or a text's header with a hint.
    parts = [_TARGET_OF.get(words(part).replace(" ", "")) for part in re.split(r"[(/\[\n]", header)]
    return parts[0] if len(set(parts)) == 1 or parts[0] in TEXTS else None


def recognised_targets(cells: Sequence[str], chosen: Mapping[str, str | None]) -> set[str]:
    short = (cell.strip() for cell in cells if len(cell) <= LONGEST_HEADER)
    return {target for cell in short if (target := chosen.get(cell) or target_of(cell))}


def guess_targets(
    headers: Sequence[str], sample: Sequence[Sequence[str]], chosen: Mapping[str, str | None]
) -> dict[str, str | None]:
    """Each header's target. One without a target is kept as a note."""
    found = {header: chosen[header] if chosen[header] in TARGETS else None for header in headers if header in chosen}
    meant = [found[header] if header in found else target_of(header) for header in headers]
    meant = [
        target or _dated(header, meant[:at]) for at, (header, target) in enumerate(zip(headers, meant, strict=True))
    ]
    guessed = dict(zip(headers, meant, strict=True))
    repeatable = [*REPEATABLE]
    repeatable += OF_DRUG if sum(target in DRUGS for target in meant) > 1 else ()
    repeatable += OF_REACTION if meant.count("reaction") > 1 else ()
    # A column called "No" only counts the rows where another holds the ids.
    for header in sorted(headers, key=lambda header: may_count_rows(header) or not target_of(header)):
        if header not in found:
            target = guessed[header]
            found[header] = target if target in repeatable or target not in found.values() else None
    # Sentences under an unknown header may tell of a death, so they are analysed.
    if any(found.values()):
        said = {header: [row[at] for row in sample if at < len(row)] for at, header in enumerate(headers)}
        length = {header: _mean_words(cells) for header, cells in said.items()}
        # A sheet of drugs and reactions is whole without a narrative, so there a known header keeps its meaning.
        open_to_doubt = (None,) if {"drug", "reaction"} <= set(found.values()) else (None, "comments", "reaction")
        for header in sorted(headers, key=lambda header: -length[header]):
            if header in chosen or length[header] < _PROSE_WORDS:
                continue
            if "narrative" not in found.values() and found[header] in open_to_doubt and _is_prose(said[header]):
                found[header] = "narrative"
            elif found[header] is None:
                found[header] = "comments"
    return {header: found[header] for header in headers}


def _dated(header: str, before: Sequence[str | None]) -> str | None:
    """A bare "Start date" is about the nearest drug or reaction to its left."""
    said = words(_NUMBER.sub("", _FORMAT.sub("", words(header))))
    if said not in (*_WORDS["start"], *_WORDS["end"]):
        return None
    subject = next((target for target in reversed(before) if target in (*DRUGS, "reaction")), None)
    if said in _WORDS["start"]:
        return "onset" if subject == "reaction" else subject and "drug_start"
    return "drug_end" if subject in DRUGS else None


def _is_prose(cells: Sequence[str]) -> bool:
    """A list may be long too, but none of its items is."""
    longest = [max(_BETWEEN_ITEMS.split(cell[:2000]), key=lambda item: len(item.split())) for cell in cells]
    return _mean_words(longest) >= _CLAUSE_WORDS


def _mean_words(cells: Sequence[str]) -> float:
    counts = [count for cell in cells if (count := len(cell.split(maxsplit=1000)))]
    return sum(counts) / len(counts) if counts else 0
