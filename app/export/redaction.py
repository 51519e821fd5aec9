"""De-identification: rules propose redactions, a reviewer chooses among them, and direct identifiers are removed."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec import structs

from app.case.dates import earliest, whole_day
from app.case.fields import FIELDS
from app.case.model import ABOUT_PARENT, Case, Parent, Part, Reporter
from app.errors import UserError
from app.export.identifier_rules import IdentifierRule, dates, matches
from inference.analysis import Quantity
from inference.text.folding import HANGUL, fold_key, has_hangul
from inference.text.rule_files import word_list
from inference.values import read_date
from resources.translations import tr

_WORDS = re.compile(rf"[{HANGUL}]+|[^\W\d_{HANGUL}]+")
_NOBODY = set(word_list("nobody"))
# Besides the text fields of the form, these can hold a reporter's own words.
_ALSO_FREE = {"route", "signs", "suspected_drugs", "evidence", "alternative_causes", "own_narrative"}
_PROSE = ("narrative", "own_narrative")
# The sentences about a parent were part of a narrative.
_TOLD = (*_PROSE, ABOUT_PARENT)


@dataclasses.dataclass(frozen=True, order=True)
class Redaction:
    """A half-open span of code points in one of `free_texts(case)`. It leaves as its kind in brackets: "[name]"."""

    field: str
    start: int
    end: int
    kind: str
    rule: str = dataclasses.field(default="reviewer", compare=False)


def free_texts(case: Case) -> dict[str, str]:
    """Every text that a de-identified case still carries: "narrative", each section under its heading, and the other
    fields under paths such as "report.reporter_comment" and "drugs.0.dosages.1.text"."""
    texts: dict[str, str] = {}
    _rewrite(case, lambda name, text: texts.setdefault(name, text))
    return texts


def identifiers(case: Case) -> list[Redaction]:
    """What the rules would redact, in reading order and without overlaps."""
    texts = free_texts(case)
    rules = list(_own_rules(case))
    items = {fold_key(each.name) for each in case.drugs} | {fold_key(each.name) for each in case.reactions}
    found = {
        name: [
            *(Redaction(name, *span, rule.kind, rule.name) for rule in rules for span in rule.spans(text)),
            *(Redaction(name, *span, rule.kind, rule.name) for rule, span in matches(text, name in _TOLD, items)),
        ]
        for name, text in texts.items()
    }
    # Whoever was "Mrs Okafor" once is "Okafor" afterwards.
    named = (
        texts[each.field][each.start : each.end] for spans in found.values() for each in spans if each.kind == "name"
    )
    seen, own = _name_parts(named), _name_parts(n for r in case.reporters for n in (r.given_name, r.family_name))
    for initials in filter(None, (case.patient.initials, case.parent.initials)):
        if len(initials) > 4 or has_hangul(initials):
            own |= _name_parts((initials,))  # some sources put the whole name there
    redactions = []
    for name, text in texts.items():
        spans = [*found[name], *_names(name, text, own, seen), *_birth_dates(name, text, case.patient.birth_date)]
        redactions += _merged(spans, text)
    return redactions


def deidentify(case: Case, redactions: Sequence[Redaction]) -> Case:
    """The case with those redactions made, and without the structured identifiers, `notes`, `kept` and `regional`."""
    texts = free_texts(case)
    by_field = defaultdict(list)
    for redaction in redactions:
        if not 0 <= redaction.start < redaction.end <= len(texts.get(redaction.field, "")):
            raise UserError(
                tr("A redaction lies outside the text of “{field}”. Preview the case again.", field=redaction.field)
            )
        by_field[redaction.field].append(redaction)

    def redact(name: str, text: str) -> str:
        pieces, at = [], 0
        for redaction in _merged(by_field[name], text):
            pieces += [text[at : redaction.start], f"[{redaction.kind}]"]
            at = redaction.end
        return "".join(pieces) + text[at:]

    return _rewrite(case, redact)


def redacted(text: str, case: Case) -> str:
    """A text that goes out beside the case, as the rules leave it."""
    carrier = structs.replace(case, own_narrative=text)
    return deidentify(carrier, identifiers(carrier)).own_narrative or ""


def _rewrite(case: Case, change: Callable[[str, str], str]) -> Case:
    """The one walk behind both the preview and the export, so that no text leaves which could not be previewed."""
    narrative = change("narrative", case.narrative)
    sections = {}
    for heading, text in case.sections.items():
        clashes = heading in _PROSE or (heading.split(".")[0] in (*FIELDS, "sections") and "." in heading)
        sections[heading] = change(f"sections.{heading}" if clashes else heading, text)
    anonymous = structs.replace(
        case,
        narrative=narrative,
        sections=sections,
        notes={},
        scans=(),
        attachment_openings=(),
        reporter=_anonymous(case.reporter),
        other_reporters=tuple(map(_anonymous, case.other_reporters)),
        patient=structs.replace(case.patient, initials=None, record_number=None, birth_date=None, age=_age(case)),
        parent=Parent(
            age=case.parent.age, sex=case.parent.sex, last_menstrual_period=case.parent.last_menstrual_period
        ),
    )

    def walk(value: Any, path: str, name: str, free: bool) -> Any:
        if isinstance(value, tuple):
            return tuple(walk(item, f"{path}{number}.", name, free) for number, item in enumerate(value))
        if isinstance(value, Part):
            worded = _ALSO_FREE | {each.name for each in FIELDS.get(name, ()) if each.kind in ("text", "paragraph")}
            inner = {
                key: walk(item, f"{path}{key}.", key, key in worded) for key, item in structs.asdict(value).items()
            }
            return structs.replace(value, **inner | {"kept": {}, "regional": {}})
        return change(path[:-1], value) if free and value else value

    rewritten: Case = walk(anonymous, "", "", False)
    return rewritten


def _anonymous(reporter: Reporter) -> Reporter:
    return Reporter(qualification=reporter.qualification, country=reporter.country)


def _age(case: Case) -> Quantity | None:
    """The stated age or, since the birth date is about to go, the age that it gives at the first onset."""
    onset = case.report.onset or earliest(*(each.start for each in case.reactions))
    born, then = whole_day(case.patient.birth_date), whole_day(onset)
    if not case.patient.age and born and then and born <= then:
        months = 12 * (then.year - born.year) + then.month - born.month - (then.day < born.day)
        return Quantity(months // 12, "a") if months >= 24 else Quantity(months, "mo")
    return case.patient.age


def _own_rules(case: Case) -> Iterator[IdentifierRule]:
    """The case's own identifiers, however they are spaced or punctuated."""
    for kind, value in (
        ("record number", case.patient.record_number),
        *(("telephone", each.telephone) for each in case.reporters),
        *(("organisation", each.organisation) for each in case.reporters),
        *(("address", each.street) for each in case.reporters),
        *(("address", f"{each.postcode}{each.city}") for each in case.reporters if each.postcode and each.city),
        *(("address", f"{each.city}{each.postcode}") for each in case.reporters if each.postcode and each.city),
        *(("name", f"{each.family_name or ''}{each.given_name or ''}") for each in case.reporters),
        ("initials", case.patient.initials),
        ("initials", case.parent.initials),
    ):
        characters = re.findall(r"[^\W_]", value or "")[:200]
        if len(characters) > 1 and "".join(characters).casefold() not in _NOBODY:
            # Initials count only in capitals: "A.N." is not the word "an".
            capitals = kind == "initials" and len(characters) <= 4
            body = r"[ .,'’()/-]{0,2}".join(map(str.upper, characters) if capitals else characters)
            pattern = rf"(?<![^\W{HANGUL}]){body}(?![^\W{HANGUL}])"
            yield IdentifierRule(
                f"own-{kind.replace(' ', '-')}", kind, re.compile(pattern, 0 if capitals else re.IGNORECASE)
            )
    # A town counts only with its capital, since "Reading" and "Tours" are words too. A bare postcode may be a dose.
    for town in {each.city for each in case.reporters if each.city and len(each.city) > 1}:
        if fold_key(town) not in _NOBODY:
            pattern = rf"(?<!\w){re.escape(town[0].upper())}(?i:{re.escape(town[1:])})(?![^\W{HANGUL}])"
            yield IdentifierRule("own-town", "address", re.compile(pattern))


def _name_parts(names: Iterable[str | None]) -> set[str]:
    return {fold_key(word) for name in names for word in _WORDS.findall(name or "") if len(word) > 1} - _NOBODY


def _names(name: str, text: str, own: set[str], seen: set[str]) -> Iterator[Redaction]:
    for match in _WORDS.finditer(text) if own or seen else ():
        word = match[0]
        # A Korean name runs straight into its particle.
        for part in (word[:4], word[:3], word[:2]) if has_hangul(word) else (word,):
            if fold_key(part) in own or (fold_key(part) in seen and not part.islower()):
                rule = "own-name" if fold_key(part) in own else "repeated-name"
                yield Redaction(name, match.start(), match.start() + len(part), "name", rule)
                break


def _birth_dates(name: str, text: str, birth_date: str | None) -> Iterator[Redaction]:
    for match in dates().finditer(text) if whole_day(birth_date) else ():
        if birth_date in read_date(match[0], None):
            yield Redaction(name, *match.span(), "birth date", "own-birth-date")


def _merged(redactions: Iterable[Redaction], text: str) -> list[Redaction]:
    """Spans that overlap become one, and so do the neighbouring parts of a name."""
    merged: list[Redaction] = []
    for each in sorted(redactions, key=lambda each: (each.start, -each.end)):
        last = merged[-1] if merged else None
        if last and (each.start < last.end or (each.kind == last.kind and text[last.end : each.start] in (" ", "-"))):
            merged[-1] = Redaction(last.field, last.start, max(last.end, each.end), last.kind, last.rule)
        else:
            merged.append(each)
    return merged
