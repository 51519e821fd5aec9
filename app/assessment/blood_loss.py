"""The two ISTH criteria that are amounts: the fall in haemoglobin, and the units transfused."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from app.assessment import facts
from app.assessment.conclusion import Conclusion
from app.assessment.words import mentions, stated
from app.case.dates import is_before, named_day
from app.case.fields import decimal, format_value
from app.case.model import Case, Investigation, Reaction
from inference.text.rule_files import word_list
from resources.translations import tr

MAJOR_FALL = 2.0  # g/dL
_TO_G_DL = {"g/dl": 1.0, "g/l": 0.1, "mmol/l": 1.611, "point": 1.0, "points": 1.0}
# No one has this many g/dL, so a greater number without a unit is in g/L.
_MOST_G_DL = 25


class _Fall(NamedTuple):
    g_dl: float
    evidence: str


def haemoglobin_tests(case: Case) -> list[Investigation]:
    return [test for test in case.tests if stated("haemoglobin", test.name)]


def haemoglobin_fell(case: Case, bleed: Reaction) -> Conclusion[bool]:
    """By 2 g/dL or more. One low value is no fall."""
    levels = [(level, test) for test in haemoglobin_tests(case) if (level := _level(test))]
    onset = facts.onset(case, bleed)
    falls = [
        _Fall(
            high - low,
            tr(
                "{high} on {first}, then {low} on {then}",
                high=format_value(first.value),
                first=named_day(first.date),
                low=format_value(then.value),
                then=named_day(then.date),
            ),
        )
        for (high, first), (low, then) in permutations(levels, 2)
        if high >= low and is_before(first.date, then.date) and not is_before(then.date, onset)
    ]
    story = facts.event_text(case)
    if fall := max((*falls, *_stated_falls(story)), default=None):
        amount = round(fall.g_dl, 2)
        reason = tr("Haemoglobin fell by {amount} g/dL ({evidence}).", amount=decimal(amount), evidence=fall.evidence)
        if amount < MAJOR_FALL and _may_be_greater(story, [level for level, _ in levels]):
            return Conclusion(
                None, tr("{reason} The report has other values, so the whole fall may be greater.", reason=reason)
            )
        return Conclusion(amount >= MAJOR_FALL, reason)
    if len(levels) > 1:
        values = ", ".join(format_value(test.value) for _, test in levels)
        return Conclusion(
            None, tr("The dates of the haemoglobin values ({values}) show no fall with the bleed.", values=values)
        )
    if levels:
        return Conclusion(
            None,
            tr("Haemoglobin was {value}, but no earlier value shows a fall.", value=format_value(levels[0][1].value)),
        )
    return Conclusion(None, tr("No fall in haemoglobin is given."))


def _may_be_greater(story: str, levels: list[float]) -> bool:
    """Whether anything is said of haemoglobin beyond one small fall."""
    if levels and round(max(levels) - min(levels), 2) >= MAJOR_FALL:
        return True
    if reported := next(mentions("haemoglobin_fall", story), None):
        rest = " ".join(story.split()).replace(reported.words, ".")
        return any(mentions("haemoglobin", rest)) or any(mentions("further_level", rest))
    return False


def _level(test: Investigation) -> float | None:
    value = test.value
    if value is None or value.comparator or value.unit.lower() not in _TO_G_DL:
        return None
    return value.amount * _TO_G_DL[value.unit.lower()]


def _stated_falls(text: str) -> Iterator[_Fall]:
    for words, parts, assertion in mentions("haemoglobin_fall", text):
        by, high, low = (float(parts.get(name, "0").replace(",", ".")) for name in ("by", "high", "low"))
        unit = "".join(parts.get("unit", "").split()) or ("g/l" if high > _MOST_G_DL else "g/dl")
        one_unit = (high > _MOST_G_DL) == (low > _MOST_G_DL)
        if assertion == "stated" and (by or (high >= low and one_unit)):
            yield _Fall((by or high - low) * _TO_G_DL[unit], tr("“{words}”", words=words))


def transfused(case: Case) -> Conclusion[bool]:
    """Two or more units of red cells or whole blood."""
    text = facts.event_text(case)
    given = [each for each in mentions("transfused_units", text) if each.assertion == "stated"]
    counted = [each for each in given if each.parts["count"] != "0"]
    if several := next((each for each in counted if each.parts["count"] not in word_list("one")), None):
        return Conclusion(True, tr("Two or more units were transfused (“{words}”).", words=several.words))
    if len(counted) == 1 and not stated("more_units", text):
        return Conclusion(False, tr("One unit was transfused (“{words}”).", words=counted[0].words))
    assertions = {each.assertion for each in mentions("transfusion", text)}
    if counted or "stated" in assertions:
        return Conclusion(None, tr("There was a transfusion, but the total of red cell units is not given."))
    if "negated" in assertions:
        return Conclusion(False, tr("There was no transfusion."))
    return Conclusion(None, tr("The report does not say whether blood was transfused."))
