"""Which elements hold each field of the case. One table drives both import and export."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import quote, unquote

from app.case import fields
from app.case.dates import from_digits, to_digits
from app.case.model import CRITERIA, Code
from app.e2b.blocks import Block, ich_code
from app.e2b.elements import RULES
from app.e2b.hl7 import CODE_LIST, MEDDRA, NAMESPACE
from app.e2b.units import ich_spelling
from app.receivers import meaning_of
from inference.analysis import Quantity
from inference.scheme import CATEGORIES

SERIOUSNESS = {name: f"E.i.3.2{letter}" for name, letter in zip(CRITERIA, "abcdef", strict=True)}
ALL_TESTS = "Tests as reported"  # the name under which a report's free text on its tests is sent
UNNAMED = "Not named"
ROUTE_LIST = f"{CODE_LIST}14"
ROUTE_NAMES = {
    "001": "auricular",
    "002": "buccal",
    "008": "epidural",
    "013": "intraarterial",
    "014": "intraarticular",
    "015": "intrauterine",
    "023": "intradermal",
    "030": "intramuscular",
    "033": "intraperitoneal",
    "037": "intrathecal",
    "040": "intravenous",
    "041": "intravenous",
    "042": "intravenous",  # not otherwise specified, and last so that it is the one written
    "043": "intravesical",
    "045": "nasal",
    "047": "ophthalmic",
    "048": "oral",
    "054": "rectal",
    "055": "inhalation",
    "058": "subcutaneous",
    "060": "sublingual",
    "061": "topical",
    "062": "transdermal",
    "064": "transplacental",
    "067": "vaginal",
}
_ROUTE_CODES = {route: code for code, route in ROUTE_NAMES.items()}
_SITUATIONS = dict(zip(("2", "7", "8", "9", "11", "10"), fields.SITUATIONS, strict=True))
_RESULTS = {"1": "positive", "2": "negative", "3": "borderline", "4": "inconclusive"}
_MAILTO = "mailto:"


@dataclass(frozen=True)
class Binding:
    field: str
    elements: tuple[str, ...]  # all that a new value replaces
    read: Callable[[Block], Any]  # None where the block has no value that the field could hold
    write: Callable[[Any], Block | None]  # None where the elements cannot carry the value


def values(bindings: Sequence[Binding], block: Block) -> dict[str, Any]:
    return {binding.field: binding.read(block) for binding in bindings}


def words(block: Block, *keys: str) -> str | None:
    return next((text for key in keys if (text := block.get(key, "").strip())), None)


@lru_cache(maxsize=4096)
def iso_date(stamp: str | None) -> str | None:
    """The day, month or year of an E2B date, if the calendar has it."""
    return from_digits(stamp) if stamp and RULES["E.i.4"].spelling.fullmatch(stamp) else None


def number(text: str | None) -> float | None:
    if text and RULES["F.r.3.2"].spelling.fullmatch(text) and math.isfinite(amount := float(text)):
        return amount
    return None


def digits(amount: float) -> str:
    """Without an exponent or trailing zeros."""
    return format(Decimal(f"{amount:.12g}"), "f")


def _numbered(choices: Sequence[str], start: int = 1) -> dict[str, str]:
    return {str(code): choice for code, choice in enumerate(choices, start)}


def _text(field: str, element: str, *replaced: str) -> Binding:
    return Binding(field, (element, *replaced), lambda block: words(block, element), lambda text: {element: text})


def _name(element: str, others: tuple[str, ...], code: str | None, replaced: tuple[str, ...] = ()) -> Binding:
    """Files may give a code alone, but every item of a case has a name."""

    def read(block: Block) -> str:
        coded = f"MedDRA {block[code]}" if code in block else UNNAMED
        return words(block, element, *others, f"{code}@name") or coded

    return Binding("name", (element, *replaced), read, lambda text: {element: text})


def _date(field: str, element: str) -> Binding:
    return Binding(
        field,
        (element,),
        lambda block: iso_date(block.get(element) or block.get(f"{element}@point")),
        lambda day: {element: to_digits(day)} if iso_date(to_digits(day)) == day else None,
    )


def _choice(field: str, element: str, meanings: Mapping[str, str | bool]) -> Binding:
    codes = {meaning: code for code, meaning in meanings.items()}
    return Binding(
        field,
        (element,),
        lambda block: meanings.get(ich_code(block, element)),
        lambda meaning: {element: codes[meaning]} if meaning in codes else None,
    )


def _flag(field: str, element: str) -> Binding:
    return _choice(field, element, {"true": True, "false": False})


def _quantity(
    field: str, element: str, unit: str, *, only: str | None = None, basis: Literal["administration"] | None = None
) -> Binding:
    """A measurement of a person is rounded to the digits that its element has. Dosing and durations never are."""
    rule = RULES[element]

    def read(block: Block) -> Quantity | None:
        amount, said = number(block.get(element)), block.get(unit, only)
        return Quantity(amount, said, basis) if amount is not None and said else None

    def write(value: Quantity) -> Block | None:
        text, spelt = digits(value.amount), ich_spelling(value.unit)
        if element.startswith("D.") and rule.length and len(text) > rule.length:
            text = digits(round(value.amount, max(rule.length - text.find(".") - 1, 0)))
        fits = spelt == only if only else RULES[unit].allows(spelt)
        exact = value.comparator is None and value.basis in (None, "administration")
        return {element: text, unit: spelt} if fits and exact and rule.allows(text) else None

    return Binding(field, (element, unit), read, write)


def _term(field: str, pair: str, *replaced: str) -> Binding:
    element, version = f"{pair}b", f"{pair}a"

    def read(block: Block) -> Code | None:
        code, term = block.get(element), words(block, f"{element}@name")
        system = block.get(f"{element}@system", MEDDRA)
        return Code("MedDRA" if system == MEDDRA else system, code, term, block.get(version)) if code or term else None

    def write(code: Code) -> Block | None:
        parts = {element: code.code, version: code.version, f"{element}@name": code.term, f"{element}@system": MEDDRA}
        return {key: part for key, part in parts.items() if part} if code.system == "MedDRA" else None

    return Binding(field, (element, version, *replaced), read, write)


def _route(block: Block) -> str | None:
    # The same digits mean other routes in other code systems.
    code = block.get("G.k.4.r.10.2b", "").zfill(3) if block.get("G.k.4.r.10.2b@system") == ROUTE_LIST else ""
    said = words(block, "G.k.4.r.10.1", "G.k.4.r.10.2b@name")
    plain = (said or "").casefold().removesuffix(" use")
    return ROUTE_NAMES.get(code) or (plain if plain in _ROUTE_CODES else said)


def _write_route(route: str) -> Block:
    coded = {"G.k.4.r.10.2b": _ROUTE_CODES[route], "G.k.4.r.10.2b@system": ROUTE_LIST} if route in _ROUTE_CODES else {}
    return {"G.k.4.r.10.1": route, **coded}


def _substances(block: Block) -> Code | None:
    names = [name for item in block.get("G.k.2.3.r", ()) if (name := words(item, "G.k.2.3.r.1"))]
    return Code("E2B", term=" + ".join(names)) if names else None


def situations(block: Block) -> tuple[str, ...]:
    codes = (ich_code(item, "G.k.10.r") for item in block.get("G.k.10", ()))
    return tuple(_SITUATIONS[code] for code in codes if code in _SITUATIONS)


def with_situations(block: Block, names: tuple[str, ...]) -> None:
    """The codes that the form does not offer stay."""
    if situations(block) != names:
        others = [item for item in block.get("G.k.10", ()) if ich_code(item, "G.k.10.r") not in _SITUATIONS]
        block["G.k.10"] = others + [{"G.k.10.r": code} for code, name in _SITUATIONS.items() if name in names]


def result(block: Block) -> Quantity | None:
    """A result above or below a limit is an interval that is open at its other end."""
    for key, unit in (("F.r.3.2", "F.r.3.3"), ("F.r.3.2.plain", "F.r.3.2.plain@unit")):
        if (amount := number(block.get(key))) is not None:
            return Quantity(amount, block.get(unit, "1"))
    ends = [key for key in ("F.r.3.2.low", "F.r.3.2.high") if key in block]
    if len(ends) != 1 or (amount := number(block[ends[0]])) is None:
        return None
    inclusive = block.get(f"{ends[0]}@inclusive") != "false"
    comparator: Any = (">" if ends[0].endswith("low") else "<") + "=" * inclusive
    return Quantity(amount, block.get(f"{ends[0]}@unit", "1"), comparator=comparator)


def _write_result(value: Quantity) -> Block | None:
    if not RULES["F.r.3.3"].allows(value.unit):
        return None
    if not value.comparator:
        return {"F.r.3.2": digits(value.amount), "F.r.3.3": value.unit}
    end, other, null = ("low", "high", "PINF") if value.comparator[0] == ">" else ("high", "low", "NINF")
    return {
        f"F.r.3.2.{end}": digits(value.amount),
        f"F.r.3.2.{end}@unit": value.unit,
        f"F.r.3.2.{end}@inclusive": "true" if "=" in value.comparator else "false",
        f"F.r.3.2.{other}@null": null,
    }


def _judged(field: str, element: str) -> Binding:
    """The EU and Korea give a code where ICH has text."""

    def read(block: Block) -> str | None:
        said = words(block, element, f"{element}.words", f"{element}.code@name")
        if not said and (meaning := meaning_of(block.get(f"{element}.code@system"), block.get(f"{element}.code"))):
            return fields.english_name(meaning)
        return said.casefold() if said and field == "result" and said.casefold() in CATEGORIES else said

    return Binding(field, (element, f"{element}.code", f"{element}.words"), read, lambda text: {element: text})


_SEXES = {"1": "male", "2": "female"}
_OUTCOMES = _numbered(("unknown", "recovered", "recovering", "not_recovered", "sequelae", "fatal"), 0)
RESULT_VALUES = ("F.r.3.2", "F.r.3.3", "F.r.3.2.plain", "F.r.3.2.low", "F.r.3.2.high")

REPORT = (
    _choice("report_type", "C.1.3", _numbered(fields.REPORT_TYPES)),
    _flag("expedited", "C.1.7"),
    _text("worldwide_id", "C.1.8.1"),
    _choice("first_sender", "C.1.8.2", _numbered(fields.FIRST_SENDERS)),
    _choice("study_type", "C.5.4", _numbered(fields.STUDY_TYPES)),
    _text("reporter_comment", "H.2"),
    _text("sender_comment", "H.4"),
)
# A file's dates of receipt are its sender's. Ours take their place when the case is sent on.
RECEIVED = _date("received", "C.1.4")
DAY_ZERO, LATEST = _date("day_zero", "C.1.4"), _date("latest_information", "C.1.5")
COUNTRY = (_text("country", "E.i.9"),)
OTHER_ID = (_text("other_id", "C.1.9.1.r.2", "C.1.9.1.r.1"),)
LINKED = (_text("linked_report", "C.1.10.r"),)
LITERATURE = (_text("literature", "C.4.r.1"),)
STUDY = (_text("study_name", "C.5.2"), _text("study_number", "C.5.3"))
REGISTRATION = (
    Binding(
        "study_registration",
        ("C.5.1.r.1",),
        lambda block: words(block, "C.5.1.r.1"),
        lambda text: {"C.5.1.r.1": text, "C.5.1.r.1@system": f"{NAMESPACE}6"},
    ),
    _text("study_country", "C.5.1.r.2"),
)
ADDRESS = (
    _text("title", "C.2.r.1.1"),
    _text("department", "C.2.r.2.2"),
    _text("street", "C.2.r.2.3"),
    _text("city", "C.2.r.2.4"),
    _text("state", "C.2.r.2.5"),
    _text("postcode", "C.2.r.2.6"),
)
REPORTER = (
    _text("given_name", "C.2.r.1.2"),
    _text("family_name", "C.2.r.1.4"),
    _text("organisation", "C.2.r.2.1"),
    Binding(
        "telephone",
        ("C.2.r.2.7",),
        lambda block: unquote(block.get("C.2.r.2.7", "").removeprefix("tel:")).strip() or None,
        lambda text: {"C.2.r.2.7": telephone(text)},
    ),
    _choice("qualification", "C.2.r.4", _numbered(fields.QUALIFICATIONS)),
    _text("country", "C.2.r.3"),
)
# ICH has no element for it, but its schema takes further contacts beside the telephone.
EMAIL = (
    Binding(
        "email",
        ("C.2.r.2.contact",),
        lambda block: unquote(block.get("C.2.r.2.contact", "")[len(_MAILTO) :]).strip() or None,
        lambda text: {"C.2.r.2.contact": telephone(text, "mailto")},
    ),
)
PATIENT = (
    _text("initials", "D.1"),
    _text("record_number", "D.1.1.3"),
    _date("birth_date", "D.2.1"),
    _quantity("age", "D.2.2a", "D.2.2b"),
    _quantity("gestation", "D.2.2.1a", "D.2.2.1b"),
    _choice("age_group", "D.2.3", _numbered(fields.AGE_GROUPS, 0)),
    _quantity("weight", "D.3", "D.3@unit", only="kg"),
    _quantity("height", "D.4", "D.4@unit", only="cm"),
    _choice("sex", "D.5", _SEXES),
    _date("last_menstrual_period", "D.6"),
    _text("history_text", "D.7.2"),
    _date("death_date", "D.9.1"),
    _flag("autopsy", "D.9.3"),
)
CAUSE = (_text("cause_of_death", "D.9.2.r.2"), _term("cause_code", "D.9.2.r.1"))
PARENT = (
    _text("initials", "D.10.1"),
    _quantity("age", "D.10.2.2a", "D.10.2.2b"),
    _date("last_menstrual_period", "D.10.3"),
    _choice("sex", "D.10.6", _SEXES),
)
CONDITION = (
    _name("D.7.1.r.1.words", ("D.7.1.r.1b@name", "D.7.1.r.5"), "D.7.1.r.1b"),
    _term("code", "D.7.1.r.1"),
    _date("start", "D.7.1.r.2"),
    _date("end", "D.7.1.r.4"),
)
REACTION = (
    _name("E.i.1.1a", ("E.i.1.2",), "E.i.2.1b", ("E.i.1.1b", "E.i.1.2")),
    _term("code", "E.i.2.1", "R2.reactionmeddrapt", "R2.reactionmeddraversionpt"),
    _date("start", "E.i.4"),
    _date("end", "E.i.5"),
    _quantity("duration", "E.i.6a", "E.i.6b"),
    _choice("outcome", "E.i.7", _OUTCOMES),
)
TEST = (
    _name("F.r.2.1", (), "F.r.2.2b"),
    _date("date", "F.r.1"),
    Binding(
        "result",
        ("F.r.3.4", "F.r.3.1"),
        lambda block: words(block, "F.r.3.4") or _RESULTS.get(ich_code(block, "F.r.3.1")),
        lambda text: {"F.r.3.4": text},
    ),
    Binding("value", RESULT_VALUES, result, _write_result),
)
TEST_CODE = (_term("code", "F.r.2.2"),)
DRUG = (
    _name("G.k.2.2", (), None, ("G.k.2.1.1b",)),
    _choice("role", "G.k.1", _numbered(("suspect", "concomitant", "interacting", "not_administered"))),
    Binding(
        "code",
        ("G.k.2.3.r",),
        _substances,
        lambda code: {"G.k.2.3.r": [{"G.k.2.3.r.1": name} for name in code.term.split(" + ")]} if code.term else None,
    ),
    _text("manufacturer", "G.k.3.3"),
    _choice("action", "G.k.8", _numbered(("withdrawn", "reduced", "increased", "unchanged"))),
)
AUTHORISATION = (_text("authorisation_number", "G.k.3.1"), _text("authorisation_country", "G.k.3.2"))
INDICATION = (_text("indication", "G.k.7.r.1"), _term("indication_code", "G.k.7.r.2"))
DOSAGE = (
    _quantity("dose", "G.k.4.r.1a", "G.k.4.r.1b", basis="administration"),
    _quantity("interval", "G.k.4.r.2", "G.k.4.r.3"),
    _date("start", "G.k.4.r.4"),
    _date("end", "G.k.4.r.5"),
    _quantity("duration", "G.k.4.r.6a", "G.k.4.r.6b"),
    _text("lot", "G.k.4.r.7"),
    _text("text", "G.k.4.r.8"),
    Binding(
        "form",
        ("G.k.4.r.9.1", "G.k.4.r.9.2b"),
        lambda block: words(block, "G.k.4.r.9.1", "G.k.4.r.9.2b@name"),
        lambda text: {"G.k.4.r.9.1": text},
    ),
    Binding("route", ("G.k.4.r.10.1", "G.k.4.r.10.2b"), _route, _write_route),
)
PAST_DRUG = (_name("D.8.r.1", (), None, ("D.8.r.2b",)),)
PAST_INDICATION = (_term("indication_code", "D.8.r.6"),)
PAST_DOSAGE = (_date("start", "D.8.r.4"), _date("end", "D.8.r.5"))
ASSESSMENT = (_judged("by", "G.k.9.i.2.r.1"), _judged("method", "G.k.9.i.2.r.2"), _judged("result", "G.k.9.i.2.r.3"))
RECHALLENGE = (_choice("rechallenge", "G.k.9.i.4", _numbered(fields.RECHALLENGES)),)


def assessor(source: str | None, by: str | None) -> str | None:
    """G.k.9.i.2.r.1, which names a role. Which of our reviewers assessed the case is no concern of a receiver's."""
    if source == "reporter":
        return "Primary source" if by in (None, "reporter") else f"Primary source ({by})"
    return "Sender" if source == "company" else by


def mailbox(reporter: Block) -> Block | None:
    """The first of a reporter's further contacts that is an e-mail address."""
    contacts = reporter.get("C.2.r.2.contacts", ())
    return next((each for each in contacts if each.get("C.2.r.2.contact", "").lower().startswith(_MAILTO)), None)


def telephone(text: str, scheme: str = "tel") -> str:
    return f"{scheme}:{quote(text.lstrip('/'), safe='+() ./,;=@')}"
