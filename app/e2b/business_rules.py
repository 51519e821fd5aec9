"""ICH's business rules.

A fault in a value that the reviewer can see stops the case and leads to its field. One in an imported value that no
field shows could never be put right, so that value is left out and named.
"""

from datetime import date
from functools import lru_cache

from app.case.dates import is_before
from app.case.model import CRITERIA
from app.e2b import bindings
from app.e2b.blocks import Block, clear, ich_code, is_stated, prune, walk
from app.e2b.elements import NEEDS, RULES, UNITS, ElementRule, element_label, is_personal
from app.e2b.hl7 import MEDDRA
from app.e2b.message import FormItem, Message, describe_fields
from app.e2b.units import ich_spelling
from resources.translations import tr
from resources.translations.formats import number

# Files often give a language in two letters.
LANGUAGES = {"en": "eng", "fr": "fra", "ko": "kor", "ja": "jpn", "de": "deu", "es": "spa", "it": "ita", "nl": "nld"}
_COUNTRIES = {element for element, rule in RULES.items() if rule.kind == "country"}
_PAIRED = frozenset(NEEDS)
_TRUE_ONLY = ("D.7.1.r.6", "D.10.7.1.r.6", "D.7.3", "G.k.2.5")
# These are judged as settings, hold no text, or may yet grow.
_UNCHECKED = ("H.1", "N.2.r.2", "N.2.r.3", "C.3.1", "C.3.2", "C.3.4.5", "C.1.6.1.r.2", "C.4.r.2")
_ORDER = (
    ("C.1.4", "C.1.5"),
    ("D.2.1", "D.9.1"),
    ("D.7.1.r.2", "D.7.1.r.4"),
    ("D.8.r.4", "D.8.r.5"),
    ("D.10.7.1.r.2", "D.10.7.1.r.4"),
    ("D.10.8.r.4", "D.10.8.r.5"),
    ("E.i.4", "E.i.5"),
    ("G.k.4.r.4", "G.k.4.r.5"),
)
_IDENTIFYING = ("D.1", "D.1.1.1", "D.1.1.2", "D.1.1.3", "D.1.1.4", "D.2.1", "D.2.2a", "D.2.2.1a", "D.2.3", "D.5")
# ICH takes one of each group: the most precise, which stands first.
_AGES = {
    "patient": {"D.2.1": "birth_date", "D.2.2.1a": "gestation", "D.2.2a": "age", "D.2.3": "age_group"},
    "parent": {"D.10.2.1": "birth_date", "D.10.2.2a": "age"},
}
_WORDS_OF = {"D.9.2.r.1b": "D.9.2.r.2", "D.9.4.r.1b": "D.9.4.r.2", "F.r.2.2b": "F.r.2.1"}


def enforce(message: Message, today: date) -> None:
    """Adds the findings to the message, and mends in its block what no reviewer could."""
    coded = (each["E.i.2.1a"] for each in message.report.get("E.i", ()) if "E.i.2.1b" in each and "E.i.2.1a" in each)
    version, now = next(coded, None), f"{today:%Y%m%d}"
    blocks = walk(message.report)
    for block in blocks:
        _respell(block)
    for person in _AGES:
        _one_age(message, person)
    for block in blocks:
        _values(message, block, now)
        _companions(message, block, version)
    _mandatory(message)
    _consistency(message)
    prune(message.report)


def _fault(message: Message, block: Block, element: str, text: str) -> None:
    found, rule = message.field_of(block, element), RULES[element]
    if (found and found[2]) or element in ("C.1.1", "C.1.11.2"):
        message.gap(element, text, block)
        return
    value = block.get(element, "")
    if rule.kind == "meddra" and value:
        term = " ".join(filter(None, (block.get(f"{element}@name"), f"(code {value})")))
        if element in _WORDS_OF:
            block.setdefault(_WORDS_OF[element], term)
        message.append(message.report, "H.4", f"{rule.name}: {term}")
        clear(block, NEEDS[element])
    clear(block, element)
    outcome = tr("A final export leaves it out.")
    if rule.kind == "text" and rule.length and len(value) > rule.length and not is_personal(element):
        block[element], outcome = (
            value[: rule.length],
            tr("A final export cuts it, and ends the narrative with all of it."),
        )
        message.append(message.report, "H.1", f"{rule.name.capitalize()}: {value}")
    message.gap(element, " ".join((text, outcome)), block, blocking=False)


def _respell(block: Block) -> None:
    for text, element in (("E.i.1.1a", "E.i.1.1b"), ("H.5.r.1a", "H.5.r.1b")):
        if text in block:
            language = block.get(element, "").lower()
            block[element] = language if RULES[element].allows(language) else LANGUAGES.get(language, "und")
    for element in _COUNTRIES.intersection(block):
        block[element] = block[element].upper()
    for element in UNITS.intersection(block):
        block[element] = ich_spelling(block[element])
    for element in _TRUE_ONLY:
        if block.get(element) == "false":
            del block[element]
    for code, text in _WORDS_OF.items():
        if f"{code}@name" in block and text != "F.r.2.1":
            block.setdefault(text, block[f"{code}@name"])


def _one_age(message: Message, person: str) -> None:
    """The sender's comment takes the others, except a date of birth, which identifies."""
    report, ages = message.report, _AGES[person]
    best = next((element for element in ages if _usable(report, element)), None)
    for element, field in ages.items():
        if best and element != best and (is_stated(report, element) or NEEDS.get(element) in report):
            if element in report and is_personal(element):
                text = tr(
                    "The {name} is no full date, so the {other} is sent in its place.",
                    name=RULES[element].name,
                    other=RULES[best].name,
                )
                message.gap(element, text, blocking=False)
            elif element in report and (said := describe_fields(getattr(message.case, person), person, [field])):
                message.append(report, "H.4", f"{person.capitalize()} – {said}")
            clear(report, element, NEEDS.get(element, element))


def _usable(block: Block, element: str) -> bool:
    if RULES[element].kind in ("date", "day") and not bindings.iso_date(block.get(element)):
        return False
    return all(RULES[each].allows(ich_code(block, each)) for each in (element, NEEDS.get(element, element)))


@lru_cache(maxsize=1024)
def _ruled(keys: tuple[str, ...]) -> list[tuple[str, str, str, ElementRule]]:
    """The values and null flavours among these keys that have a rule."""
    parts = ((key, *key.partition("@")[::2]) for key in keys)
    return [
        (key, element, companion, RULES[element])
        for key, element, companion in parts
        if element in RULES and element not in _UNCHECKED and companion in ("", "null")
    ]


def _values(message: Message, block: Block, today: str) -> None:
    for key, element, companion, rule in _ruled(tuple(block)):
        if key not in block:
            continue
        if companion == "null" and (block[key] not in rule.nulls + message.nulls.get(element, ()) or element in block):
            # It says nothing that its absence does not.
            del block[key]
        elif not companion and (problem := _problem(rule, block, element, today)):
            _fault(message, block, element, problem)
    for start, end in _ORDER:
        if start in block and end in block and _before(block[end], block[start]):
            _fault(
                message,
                block,
                end,
                tr("The {name} lies before the {other}.", name=RULES[end].name, other=RULES[start].name),
            )


def _problem(rule: ElementRule, block: Block, element: str, today: str) -> str | None:
    value, name = block[element], rule.name
    if rule.kind in ("date", "day"):
        if not bindings.iso_date(value):
            return tr("The {name} is “{value}”, which is no date.", name=name, value=value[:40])
        if _before(today, value):
            return tr("The {name} lies in the future.", name=name)
    if rule.kind == "list" and not ich_code(block, element):
        return tr("The {name} is “{value}” of another list than ICH's.", name=name, value=value[:40])
    if not rule.spelling.fullmatch(value):
        return tr(
            "The {name} is “{value}”, but must be {expected}.", name=name, value=value[:40], expected=rule.expected
        )
    if rule.length and len(value) > rule.length:
        return tr(
            "The {name} has {count} characters, and E2B allows {most}.",
            name=name,
            count=number(len(value)),
            most=number(rule.length),
        )
    if rule.kind == "meddra" and block.get(f"{element}@system", MEDDRA) != MEDDRA:
        return tr("The {name} is from another dictionary.", name=name)
    return None


def _companions(message: Message, block: Block, version: str | None) -> None:
    for element in sorted(_PAIRED.intersection(block), reverse=True):
        if element not in block:
            continue
        rule, other = RULES[element], NEEDS[element]
        if other not in block and rule.kind == "version":
            del block[element]
        elif other not in block:
            _fault(
                message, block, element, tr("The {name} needs the {other}.", name=rule.name, other=element_label(other))
            )
        elif rule.kind == "meddra" and version and bindings.number(block[other]) != bindings.number(version):
            _fault(
                message,
                block,
                element,
                tr(
                    "The {name} is of version {version}, but the first reaction is coded in {first}.",
                    name=rule.name,
                    version=block[other],
                    first=version,
                ),
            )


@lru_cache(maxsize=4096)
def _before(earlier: str | None, later: str | None) -> bool:
    """Whether that is certain. Hours are not compared, since their zones may be unknown."""
    return bool(earlier and later) and is_before(bindings.iso_date(earlier), bindings.iso_date(later))


def _mandatory(message: Message) -> None:
    case, report = message.case, message.report
    if not case.report.day_zero:
        message.gap_at(
            "C.1.4", tr("Give day zero, when your organisation first held the case."), FormItem("report"), "day_zero"
        )
    if "C.1.3" not in report:
        message.gap("C.1.3", tr("Give the report type."))
    if report.get("C.1.3") == "2" and "C.5.4" not in report:
        message.gap_at("C.5.4", tr("A report from a study needs the study type."), FormItem("report"), "study_type")
    if "C.1.7" not in report and "_r2" not in report:
        message.gap("C.1.7", tr("Say whether the case is expedited, or confirm its seriousness."))
    if "C.1.8.2" not in report and case.report.worldwide_id:
        text = tr("A worldwide id needs its first sender: a regulator or another.")
        message.gap_at("C.1.8.2", text, FormItem("report"), "first_sender")
    if "C.1.11.1" in report and "C.1.11.2" not in report:
        message.gap("C.1.11.2", tr("A nullification or an amendment needs its reason."))
    if "C.2.r.3" not in report["_reporter"]:
        message.gap("C.2.r.3", tr("Give the reporter's country."), report["_reporter"])
    known = any(element in report or report.get(f"{element}@null") in ("MSK", "NA") for element in _IDENTIFYING)
    if not known and report.get("C.1.11.1") != "1":
        message.gap("D.1", tr("Give the patient's initials, age, age group, sex, date of birth or record number."))
    if "H.1" not in report:
        message.gap("H.1", tr("The case has no narrative."))
    elif problem := _problem(RULES["H.1"], report, "H.1", ""):
        message.gap("H.1", problem)
    if not case.reactions:
        message.gap_at("E.i", tr("Add a reaction."), FormItem("reactions"), None)
    for reaction in report.get("E.i", ()) if case.reactions else ():
        reaction.setdefault("E.i.7", "0")
        if "E.i.2.1b" not in reaction:
            message.gap("E.i.2.1b", tr("Code the reaction in MedDRA."), reaction)
    drugs = report.get("G.k", ())
    if not any(drug["_role"] in ("1", "3", "4") for drug in drugs):
        index = drugs[0]["_fields"][0][2].index if drugs else None
        message.gap_at("G.k.1", tr("The case needs a suspect or interacting drug."), FormItem("drugs", index), "role")
    for drug in drugs:
        if drug["_role"] not in ("1", "2", "3", "4"):
            message.gap("G.k.1", tr("Give the drug its role."), drug)
        if "G.k.2.2" not in drug:
            message.gap("G.k.2.2", tr("Give the drug's name."), drug)
    for test in report.get("F.r", ()):
        if not is_stated(test, "F.r.1"):
            test["F.r.1@null"] = "UNK"
        if test.keys().isdisjoint(("F.r.3.1", "F.r.3.4", *bindings.RESULT_VALUES)):
            message.gap("F.r.3.4", tr("Give the test's result, or remove the test."), test)


def _consistency(message: Message) -> None:
    case, report = message.case, message.report
    reactions = report.get("E.i", ()) if case.reactions else ()
    fatal = any(each["E.i.7"] == "5" for each in reactions)
    for reaction in reactions:
        if reaction["E.i.7"] == "5" and "E.i.3.2a" not in reaction:
            message.gap("E.i.7", tr("The outcome is fatal, but the reaction lacks the death criterion."), reaction)
        if reaction["E.i.7"] != "5" and "E.i.3.2a" in reaction:
            text = tr("The reaction carries the death criterion, but its outcome is not fatal.")
            message.gap("E.i.7", text, reaction, blocking=not fatal)
        if _before(report.get("D.9.1"), reaction.get("E.i.4")):
            message.gap("E.i.4", tr("The onset lies after the date of death."), reaction, blocking=False)
        if _before(reaction.get("E.i.4"), report.get("D.2.1")):
            message.gap("E.i.4", tr("The onset lies before the date of birth."), reaction, blocking=False)
    if "D.9.1" in report and not any("E.i.3.2a" in each for each in report.get("E.i", ())):
        message.gap("D.9.1", tr("The patient died, but no reaction carries the death criterion."), blocking=False)
    serious = any(element in each for each in reactions for element in bindings.SERIOUSNESS.values())
    if case.report.serious and not serious and not all(name in case.seriousness for name in CRITERIA):
        text = tr(
            "The source calls the case serious, and E2B(R3) can say so only by a criterion. Confirm the seriousness."
        )
        message.gap_at("E.i.3.2", text, FormItem("seriousness"), None)
