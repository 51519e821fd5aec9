"""Values as an officer says them. `format_value` is the spelling that is typed and exported."""

from app.case.dates import whole_day
from app.case.fields import Field, Value, format_value
from app.case.model import Code
from inference.analysis import Quantity

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FREQUENCIES = {
    "1 day": "once daily",
    "24 hours": "once daily",
    "12 hours": "twice daily",
    "8 hours": "three times daily",
    "6 hours": "four times daily",
    "2 days": "every other day",
    "1 week": "once weekly",
    "1 month": "once monthly",
    "1 year": "once yearly",
}
_UNITS = {"{DF}": "tablet or other unit", "[iU]": "IU", "ug": "µg", "umol": "µmol"}


def spoken(spec: Field, value: Value) -> str:
    if isinstance(value, Code):
        return value.term or format_value(value)
    if isinstance(value, Quantity) and spec.name == "interval":
        return frequency(value)
    if isinstance(value, Quantity) and (unit := value.unit.partition("/")[0]) in _UNITS:
        return format_value(value).replace(unit, _UNITS[unit])
    return day(value) if spec.kind == "date" and isinstance(value, str) else format_value(value, spec.kind)


def frequency(interval: Quantity) -> str:
    apart = format_value(interval)
    return _FREQUENCIES.get(apart) or f"every {apart}"


def day(iso: str) -> str:
    """At the precision known, and with the month by name, so that nobody reads it the other way round."""
    if whole := whole_day(iso):
        return f"{whole.day} {_MONTHS[whole.month - 1]} {whole.year}"
    year, _, month = iso.partition("-")
    return f"{_MONTHS[int(month) - 1]} {year}" if month.isdecimal() and 1 <= int(month) <= 12 else iso


def period(start: str | None, end: str | None) -> str:
    """A year that both ends share is said once."""
    if not (start and end):
        return f"from {day(start)}" if start else f"until {day(end)}" if end else ""
    if start == end:
        return day(start)
    shared = start[:4] == end[:4] and len(start) > 4 and len(end) > 4
    return f"{day(start).removesuffix(f' {start[:4]}') if shared else day(start)} – {day(end)}"
