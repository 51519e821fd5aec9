"""Frequencies, durations, ages, weights and test results."""

from typing import Literal

from msgspec.structs import replace

from inference.analysis import Entity, Quantity
from inference.values import rules
from inference.values.numbers import in_digits, number
from inference.values.spans import ParsedValue, SpanContext, trimmed

HOURS = {"s": 1 / 3600, "min": 1 / 60, "h": 1, "d": 24, "wk": 168, "mo": 730.5, "a": 8766}
COMPARATORS: dict[str, Literal["<", "<=", ">", ">="]] = {"le": "<=", "ge": ">=", "lt": "<", "gt": ">"}
IMPLIED = "implied_frequency"
HEAVIEST_KG = 650
OLDEST_YEARS = 125


def parsed(section: str, span: SpanContext) -> tuple[rules.ValueRule, dict[str, str]] | None:
    """The first rule that covers the whole span, and its groups. A piece of a longer number or a range has none."""
    if span.words.lstrip(".,")[:1].isdigit() and rules.has("number_opens", span.before, "end"):
        return None
    if rules.has("spelt_number", span.words, "start") and rules.has("tens", span.before, "end"):  # "twenty [five mg]"
        return None
    if span.words[-1:].isdigit() and rules.has("number_goes_on", span.after, "start"):
        return None
    for words in (in_digits(span.words), in_digits(trimmed(span.words))):
        for rule, match in rules.matches(section, words, lang=span.lang):
            return rule, {key: group for key, group in match.groupdict().items() if group}
    return None


def value_of(section: str, words: str, lang: str | None = None) -> str:
    rule = rules.first(section, words, lang=lang)
    return rule.value if rule else ""


def bounded(span: SpanContext) -> bool:
    """Whether the words beside the span make it a limit or one end of a range."""
    if rules.has("bound_after", span.after, "start"):
        return True
    return rules.has("bound", span.before, "end") and not rules.has("change", span.before, "end")


def _time(rule: rules.ValueRule, parts: dict[str, str], lang: str | None) -> Quantity | None:
    amount = number(parts["n"], lang) if "n" in parts else rule.amount or 1.0
    unit = value_of("period", parts["period"]) if "period" in parts else rule.value
    if amount is None or unit not in HOURS:
        return None
    if "rest" in parts:
        smaller = value_of("period", parts["rest_period"])
        factor = HOURS[unit] / HOURS[smaller]
        if factor <= 1 or abs(factor - round(factor)) > 1e-9:
            return None
        amount, unit = amount * round(factor) + int(parts["rest"]), smaller
    return Quantity(amount, unit)


def duration(span: SpanContext) -> ParsedValue | None:
    if not (found := parsed("duration", span)) or bounded(span):
        return None
    time = _time(*found, span.lang)
    return ParsedValue(time, found[0].name) if time else None


def age(span: SpanContext) -> ParsedValue | None:
    if not (found := parsed("age", span)) or bounded(span):
        return None
    rule, parts = found
    # The border may have left the unit out, as in "aged [18] months".
    if span.words[-1].isdigit() and (unit := rules.first("period", span.after.lstrip("-"), "start")):
        rule = replace(rule, value=unit.value)
    time = _time(rule, parts, span.lang)
    # "60s" is a decade of life, not a minute of it.
    if not time or time.unit in ("s", "min") or time.amount * HOURS[time.unit] > OLDEST_YEARS * HOURS["a"]:
        return None
    return ParsedValue(time, rule.name)


def frequency(span: SpanContext) -> ParsedValue | None:
    # The time of day adds nothing to "once daily at bedtime".
    rest = trimmed(rules.pattern("time_of_day").sub("", span.words))
    if not (found := parsed("frequency", span) or parsed("frequency", replace(span, words=rest))):
        return _implied_frequency(span)
    rule, parts = found
    if not (period := _time(rule, parts, span.lang)) or not period.amount:
        return None
    times = int(value_of("times", parts["times"]) or parts["times"]) if "times" in parts else 1
    # "daily" alone is not the interval in "twice daily" or "daily in three doses", nor in "daily at 8 am and 8 pm".
    several = period.unit != "h" and len(rules.mentions("time_of_day", span.words)) > 1
    if times == 1 and (several or _is_repeated(span)):
        return None
    interval = interval_of(period, times)
    return ParsedValue(interval, rule.name) if interval else None


def interval_of(period: Quantity, times: int) -> Quantity | None:
    """Three times a week falls on days that are unevenly apart, and has none."""
    if times == 1:
        return period
    even = times and period.amount * HOURS[period.unit] == HOURS["d"] and 24 % times == 0
    return Quantity(24 / times, "h") if even else None


def _is_repeated(span: SpanContext) -> bool:
    divided = rules.has("divided", in_digits(span.after), "start")
    return divided or rules.has("repeated", in_digits(span.before), "end")


def _implied_frequency(span: SpanContext) -> ParsedValue | None:
    """ "At bedtime", "on Fridays" and "per day" name a period, and hold only where nothing else gives the interval."""
    if not (found := parsed(IMPLIED, span)) or _is_repeated(span):
        return None
    if rules.has("further_time", span.after, "start") or rules.has("earlier_time", span.before, "end"):
        return None
    period = _time(*found, span.lang)
    return ParsedValue(period, found[0].name) if period else None


def is_implied(entity: Entity) -> bool:
    return f".{IMPLIED}." in (entity.value_source or "")


def weight(span: SpanContext) -> ParsedValue | None:
    if not (found := parsed("weight", span)):
        return None
    rule, parts = found
    if (amount := number(parts["n"], span.lang)) is None:
        return None
    kilograms = amount * (rule.amount or 1)
    for group, size in (("ounces", 0.028349523), ("pounds", 0.45359237), ("grams", 0.001)):
        kilograms += int(parts.get(group, 0)) * size
    # A converted weight should not look more exact than the scales were.
    digits = 3 if rule.value == "metric" else 2 if kilograms < 10 else 1
    return ParsedValue(Quantity(round(kilograms, digits), "kg"), rule.name) if 0.2 <= kilograms <= HEAVIEST_KG else None


def test_result(span: SpanContext) -> ParsedValue | None:
    if found := parsed("test_result", span):
        rule, parts = found
        amount, unit = number(parts["n"], span.lang), _test_unit(parts["unit"], span.lang)
        if amount is not None and unit and not span.after.startswith("/"):
            sign = rules.first("comparator", parts.get("sign", span.before), "end")
            sign = sign or rules.first("comparator_after", parts.get("sign_after", span.after), "start")
            comparator = COMPARATORS[sign.value] if sign else None
            if "minus" in parts or rules.has("minus", span.before, "end"):
                amount = -amount
            return ParsedValue(Quantity(amount, unit, comparator=comparator), rule.name)
    said = rules.sole("finding", span.words)
    rest = rules.pattern("finding").sub("", span.words)
    if not said or rules.has("negation", rest) or rules.has("false", span.words) or negated(span):
        return None
    return ParsedValue(said.value, said.name)


def negated(span: SpanContext) -> bool:
    return rules.has("negation_before", span.before, "end") or rules.has("negation_after", span.after, "start")


def _test_unit(words: str, lang: str | None) -> str | None:
    if unit := value_of("test_unit", words, lang):
        return unit
    # In capitals G/L is grams in one laboratory and billions in the next.
    if words.replace(" ", "") in ("G/L", "G/l"):
        return None
    top, *bottoms = (part.strip() for part in words.replace(" per ", "/").split("/"))
    above = value_of("test_amount", top) or value_of("amount_unit", top)
    below = [value_of("test_per", part) or value_of("per_unit", part) or value_of("period", part) for part in bottoms]
    return "/".join((above, *below)) if above and all(below) else None
