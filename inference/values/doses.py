"""Doses, and whether each is one administration, a strength or a total."""

from typing import Literal

from msgspec.structs import replace

from inference.analysis import Quantity
from inference.values import rules
from inference.values.numbers import in_digits, number
from inference.values.quantities import bounded, parsed, value_of
from inference.values.spans import ParsedValue, SpanContext

Basis = Literal["administration", "strength", "total"] | None
COUNT = "{DF}"
_MOST_COUNTED = 4
TOTAL_PERIODS = ("d", "wk", "mo")


def dose(span: SpanContext) -> ParsedValue | None:
    # The border may have fallen inside the number or before its unit: "[0.]3 mL", "[0.3] mL".
    if span.words.rstrip(".,")[-1:].isdigit() and (rest := rules.pattern("amount_goes_on", "start").match(span.after)):
        span = replace(span, words=span.words + rest[0], after=span.after[rest.end() :])
    if not (found := parsed("dose", span)) or bounded(span):
        return None
    rule, parts = found
    before, after = in_digits(span.before), in_digits(span.after)
    amount = number(parts["n"], span.lang)
    count = number(parts.get("count", "1"), span.lang)
    volume = number(parts.get("volume", "1"), span.lang)
    if not (amount and count and volume):
        return None
    amount *= (
        count / volume * (int(value_of("multiple", parts["multiple"])) if "multiple" in parts else rule.amount or 1)
    )

    if rule.value == "count":
        if "form" not in parts and not rules.has("counted", after, "start") and not _counts_form(amount, before, after):
            return None
        unit = COUNT
    else:
        unit = value_of("amount_unit", parts["unit"])
    # Denominators count wherever the span's border fell: "[5 mg]/kg" is not 5 mg.
    inside = parts.get("per", "")
    outside = rules.pattern("denominators", "start").match(after)
    if outside:
        after = after[outside.end() :]
    if not unit or (after.lstrip().startswith("/") and not rules.has("interval", after, "start")):
        return None
    pers = [found.value for found, _ in rules.mentions("denominator", inside + (outside[0] if outside else ""))]
    if "volume_unit" in parts:
        pers.insert(0, value_of("per_unit", parts["volume_unit"]))
    if "d" not in pers and _is_daily_total(parts, before, after):
        # "A day, 500 mg each, 3 times" opens like a daily total and goes on like one administration of three.
        if rules.has("each_time", after, "start") and not rules.has("divided", after, "start"):
            return None
        pers.append("d")
    basis = rule.basis or _basis(unit, pers, parts, before, after)
    unit = "/".join((unit, *(per for per in pers if per != "dose")))
    return ParsedValue(Quantity(float(f"{amount:.12g}"), unit, basis), rule.name)


def _counts_form(amount: float, before: str, after: str) -> bool:
    """As in "500 mg tablets, [one] twice daily"."""
    return (
        amount <= _MOST_COUNTED and rules.has("form_before", before, "end") and rules.has("how_often", after, "start")
    )


def _is_daily_total(parts: dict[str, str], before: str, after: str) -> bool:
    if rules.has("daily_total", parts.get("opening", before), "end"):
        return True
    rest = f"{parts.get('closing', '')} {after}".strip()
    daily = rules.pattern("daily", "start").match(rest)
    if not daily:
        return False
    total = rules.has("total", parts.get("opening", before), "end")
    return total or rules.has("divided", rest[daily.end() :], "start")


def _basis(unit: str, pers: list[str], parts: dict[str, str], before: str, after: str) -> Basis:
    rest = f"{parts.get('closing', '')} {after}".strip()
    if unit == "%" or {"mL", "L", "g", COUNT} & set(pers):
        return "strength"
    if set(TOTAL_PERIODS) & set(pers):
        return "total"
    if {"h", "min"} & set(pers):
        return None
    if rules.has("total", parts.get("opening", before), "end") or rules.has("total_after", rest, "start"):
        return "total"
    if unit in (COUNT, "mL") or pers:
        return "administration"
    # Where one tablet is taken, its strength is the dose.
    if rules.has("one_unit", rest, "start") or rules.has("one_unit_before", before, "end"):
        return "administration"
    # In "2 tablets (1000 mg)" the amount may be that of one tablet or of both.
    if rules.has("count_in_brackets", after, "start") or rules.has("count_then_bracket", before, "end"):
        return None
    if rules.has("strength_before", before, "end") or rules.has("strength_after", rest, "start"):
        return "strength"
    if rules.has("count_before", before, "end") and rules.has("countable", rest, "start"):
        return "strength"
    return "administration"
