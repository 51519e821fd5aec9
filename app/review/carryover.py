"""Carries a reviewer's decisions over to the case as a follow-up leaves it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import msgspec

from app.case.dates import is_newer
from app.case.fields import FIELDS
from app.case.followup import LIST_SECTIONS, block_name
from app.case.model import Case
from app.review.deadlines import LATEST_INFORMATION, NOT_SERIOUS_BEFORE
from app.review.decisions import FieldDecision
from app.review.items import Item, values_agree
from app.review.state import Review
from inference.text.folding import HANGUL

# The id that each imported block or dosage has now, or None where its sender dropped it. Others are as they were.
IdChanges = dict[str, str | None]
Key = Callable[[Any], Hashable]

_ID = re.compile(rf"((?:{'|'.join(LIST_SECTIONS)})\.\d+)(\+.+)?")
_BLOCK_KEYS: tuple[Key, ...] = (
    lambda part: (block_name(part), getattr(part, "start", None), getattr(part, "role", None)),
    block_name,
    lambda part: getattr(part, "code", None),
)
_DOSAGE_KEYS: tuple[Key, ...] = (lambda row: (row.start, row.dose), lambda row: row.start, lambda row: True)
# A follow-up is there to bring news of these.
_PROGRESS = ("outcome", "action")


def id_changes(before: Case, after: Case) -> IdChanges:
    found: IdChanges = {}
    for section in LIST_SECTIONS:
        old, new = getattr(before, section), getattr(after, section)
        for was, now in enumerate(_paired(old, new, _BLOCK_KEYS)):
            found[f"{section}.{was}"] = None if now is None else f"{section}.{now}"
            if section == "drugs" and now is not None:
                for row, place in enumerate(_paired(old[was].dosages, new[now].dosages, _DOSAGE_KEYS)):
                    found[f"drugs.{was}+{row}"] = None if place is None else f"drugs.{now}+{place}"
    return found


def with_new_ids(name: str, places: IdChanges) -> str | None:
    """Any text that is no imported block's id stays as it is."""
    if name in places:
        return places[name]
    if (found := _ID.fullmatch(name)) and found[1] in places:
        return (block := places[found[1]]) and block + found[2]
    return name


def counterparts(before: Review, after: Review, places: IdChanges) -> Iterator[tuple[Item | None, Item | None]]:
    """Each block of the case as it was, with what it is now. Then those that are new."""
    now = {name: row for row in after.accepted_rows() for name in row.ids}
    matched = set()
    for old in before.accepted_rows():
        new = next((now[name] for each in old.ids if (name := with_new_ids(each, places)) and name in now), None)
        matched.add(id(new))
        yield old, new
    yield from ((None, row) for row in after.accepted_rows() if id(row) not in matched)


def carry_over(before: Review, after: Review, places: IdChanges) -> Review:
    """`after` has the new versions, and still the decisions of `before`."""
    lapsed = {*_lapsed_spans(before, after, places), *_lapsed_criteria(before, after)}
    decisions: dict[str, Any] = dict.fromkeys(before.decisions)
    for key, value in before.decisions.items():
        parts = [with_new_ids(part, places) for part in key.split("/")]
        if key not in lapsed and None not in parts:
            decisions["/".join(map(str, parts))] = _with_moves(value, places)
    after = after.with_decisions(decisions)
    return after.with_decisions(dict(_kept_values(before, after, places)) | _clock(before, after))


def _paired(old: Sequence[Any], new: Sequence[Any], keys: Sequence[Key]) -> list[int | None]:
    """Each old block's place among the new, by the first key that finds it one."""
    places: list[int | None] = [None] * len(old)
    for key in keys:
        free, taken = defaultdict(list), set(places)
        for at in reversed(range(len(new))):
            if at not in taken and (name := key(new[at])) is not None:
                free[name].append(at)
        for at, part in enumerate(old):
            if places[at] is None and free[key(part)]:
                places[at] = free[key(part)].pop()
    return places


def _with_moves(value: Any, places: IdChanges) -> Any:
    if isinstance(value, dict):
        return {key: _with_moves(each, places) for key, each in value.items()}
    if isinstance(value, list):
        return [now for each in value if (now := _with_moves(each, places)) is not None or each is None]
    return with_new_ids(value, places) if isinstance(value, str) else value


def _lapsed_spans(before: Review, after: Review, places: IdChanges) -> Iterator[str]:
    """Accepted words that would keep in the case what the sender has taken out of it."""
    for row in before.accepted_rows():
        if row.imported and with_new_ids(row.ids[0], places) is None:
            yield from (f"span/{span.id}" for span in row.mentions)
    text, arrival = after.text.in_force(), after.versions[-1].arrival
    # After a split, the same words in the rest of the text are about another patient.
    split = arrival is not None and arrival.kind == "split"
    for span in before.spans.by_id.values() if after.text.withdrawn else ():
        withdrawn = not text[span.entity.start : span.entity.end].strip()
        # Korean joins its particles to the word, so Hangul may follow.
        said = rf"(?<![^\W{HANGUL}])(?<!\d[.,]){re.escape(span.words)}(?![^\W{HANGUL}])"
        if span.state == "accepted" and withdrawn and (split or not re.search(said, text, re.IGNORECASE)):
            yield f"span/{span.id}"


def _lapsed_criteria(before: Review, after: Review) -> Iterator[str]:
    for name, criterion in before.criteria.items():
        if criterion.reported and not after.criteria[name].reported:
            yield f"criterion/{name}"


def _kept_values(before: Review, after: Review, places: IdChanges) -> Iterator[tuple[str, FieldDecision]]:
    """An imported value outranks an accepted one. These keep the reviewer's, with the follow-up's shown beside it."""
    for old, new in counterparts(before, after, places):
        if not (old and new):
            continue
        for spec in FIELDS[old.section]:
            was, now = old.entries.get(spec.name), new.entries.get(spec.name)
            if not (was and now and was.origin == "accepted" and now.origin == "imported") or was.value == now.value:
                continue
            # What the register or a dictionary filled in stands on no words, and was nobody's decision.
            still_decided = bool(was.spans) and all(f"span/{span.id}" in after.decisions for span in was.spans)
            contradicted = spec.name not in _PROGRESS and not values_agree(spec, was.value, now.value)
            if still_decided and (contradicted or any(span.corrected for span in was.spans)):
                decision = FieldDecision(was.value, getattr(old.imported, spec.name, None))
                yield from ((f"field/{name}/{spec.name}", decision) for name in new.ids)


def _clock(before: Review, after: Review) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if len(after.versions) == len(before.versions):
        return values
    if before.seriousness_confirmed and not before.submission and not any(c.applies for c in before.criteria.values()):
        values[NOT_SERIOUS_BEFORE] = len(before.versions) + 1
    if LATEST_INFORMATION in before.decisions:
        typed = msgspec.convert(before.decisions[LATEST_INFORMATION], FieldDecision).value
        if is_newer(after.imported.report.latest_information, typed):
            values[LATEST_INFORMATION] = None
    return values
