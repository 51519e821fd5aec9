"""Values as an officer says them. `parse_value` takes each back, except a code and a period."""

from app.case.dates import named_day
from app.case.fields import UNIT_NAMES, Field, Value, every, format_age, format_value
from app.case.model import Code
from inference.analysis import Quantity
from inference.text.countries import unmistakable
from resources.translations import Labels, tr, tr_context, tr_later
from resources.translations.formats import country_name

_FREQUENCIES: Labels[tuple[float, str]] = Labels(
    {
        (1, "d"): tr_later("once daily"),
        (24, "h"): tr_later("once daily"),
        (12, "h"): tr_later("twice daily"),
        (8, "h"): tr_later("three times daily"),
        (6, "h"): tr_later("four times daily"),
        (2, "d"): tr_later("every other day"),
        (1, "wk"): tr_later("once weekly"),
        (1, "mo"): tr_later("once monthly"),
        (1, "a"): tr_later("once yearly"),
        (1, "h"): tr_later("every hour"),
    }
)


def spoken(spec: Field, value: Value) -> str:
    if isinstance(value, Code):
        return value.term or format_value(value)
    if isinstance(value, Quantity):
        return _amount(spec, value)
    if isinstance(value, str) and spec.kind in ("date", "country"):
        return named_day(value) if spec.kind == "date" else country_name(value)
    if isinstance(value, str) and spec.name in ("by", "method"):
        return assessor_or_method(value)
    return format_value(value, spec.kind)


def assessor_or_method(words: str) -> str:
    """Those that the rules name, such as "physician", are translated. Any others are a report's own words."""
    return tr_context("code", words)


def editable(spec: Field, value: Value) -> str:
    """What an editor starts with. A date is quickest to change in its digits, and a country in its two letters."""
    if spec.kind == "country" and isinstance(value, str):
        return unmistakable(value)
    return _amount(spec, value) if isinstance(value, Quantity) else format_value(value, spec.kind)


def _amount(spec: Field, value: Quantity) -> str:
    if spec.name == "interval":
        return frequency(value)
    if (unit := value.unit.partition("/")[0]) in UNIT_NAMES:
        return format_value(value).replace(unit, UNIT_NAMES[unit])
    return format_age(value) if spec.reads_as == "age" else format_value(value)


def frequency(interval: Quantity) -> str:
    usual = None if interval.comparator else _FREQUENCIES.get((interval.amount, interval.unit))
    return usual or every(interval)


def period(start: str | None, end: str | None) -> str:
    """A year that both ends share is said once."""
    first, last = named_day(start), named_day(end)
    if not (start and end):
        return tr("from {start}", start=first) if start else tr("until {end}", end=last) if end else ""
    if start == end:
        return first
    if start[:4] == end[:4] and len(start) > 4 and len(end) > 4:
        # The year stands on the outside, which in Korean is the front.
        if first.endswith(start[:4]):
            first = first.rpartition(" ")[0]
        else:
            last = last.partition(" ")[2]
    return f"{first} – {last}"
