"""A listed report as a case. A layout may name the targets that are taken here and in `listed_drugs.py`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace as with_fields
from functools import partial

from msgspec.structs import replace

from app.case import fields, originals
from app.case.model import CRITERIA, Assessment, Case, Patient, Reaction, Reporter
from app.case.model import Report as ReportFields
from app.case.records import Failure, Record
from app.errors import UserError
from app.intake import cells, columns, row_merging, seriousness_cells
from app.intake.listings import listed_drugs, listed_values
from app.intake.listings.linking import checked_id
from app.intake.listings.listed_drugs import number_key
from app.intake.listings.listed_values import Values, label_of
from app.intake.listings.report import Entry, Report
from app.intake.vaers_case import MEDDRA_VERSION
from app.io import decoding, limits
from resources.translations import for_storage, tr

_BETWEEN_CRITERIA = re.compile(r"[;,]|\s-\s?")
_OF_REPORT = frozenset(
    (
        *(
            "key",
            "id",
            "version",
            "change",
            "first_received",
            "received",
            "onset",
            "report_type",
            "other_id",
            "worldwide_id",
            "first_sender",
            "country",
        ),
        *("literature", "study_name", "study_number", "study_type", "narrative", "meddra_version", "initials", "sex"),
        *("birth_date", "age", "age_unit", "age_group", "age_band", "weight", "weight_unit", "height", "death_date"),
        *("suspect_names", "suspect_substances", "suspect_indications"),
    )
)
_ANSWERS = ("serious", *CRITERIA)
_OF_SERIOUSNESS = frozenset(("outcome", "criteria", *_ANSWERS))
_OF_REPORTER = frozenset(("reporter_number", "primary_source", "qualification", "reporter_country"))
_NUMBERS = ("drug_number", "reaction_number")
_NUMBERED = frozenset(_NUMBERS)
_sex = partial(cells.choice, "sex")


def records(items: Iterable[Report | Failure]) -> Iterator[Record | Failure]:
    for item in items:
        try:
            yield item if isinstance(item, Failure) else _record(item)
        except UserError as error:
            yield Failure(item.origin, str(error))


def _record(report: Report) -> Record:
    reading = _Reading(report)
    case, warnings = reading.case(), [*report.warnings, *(text for line in report.lines for text in line.warnings)]
    if report.replaced and not case.seriousness.get("death"):
        earlier = _Reading(with_fields(report, lines=report.replaced)).case()
        if earlier.seriousness.get("death"):
            case = replace(case, notes=case.notes | {for_storage("Death in an earlier version"): "yes"})
            warnings.append(tr("An earlier version of it reported a death, and the newest does not."))
    original = originals.of_rows(report.origin, [line.filled for line in (*report.lines, *report.replaced)])
    warnings += [*reading.values.warnings, *decoding.decoding_warnings(original.content.decode())]
    return Record(
        case,
        report.origin,
        follows_up=True,
        warnings=tuple(dict.fromkeys(warnings)),
        raw=original.digest,
        originals=(original,),
    )


class _Reading:
    def __init__(self, report: Report) -> None:
        self.values = Values(report.layout, report.dates)
        self._entries = report.entries()
        self._own = Entry()  # what is said of the report as a whole, in whichever row
        for entry in self._entries:
            for target in _OF_REPORT.intersection(entry.values):
                text = entry.values.pop(target)
                if self._own.values.setdefault(target, text) != text and target not in ("key", "id"):
                    self._own.notes.append((label_of(target), text))
        if "suspect_names" in self._own.values or "suspect_substances" in self._own.values:
            self._entries[:0] = listed_drugs.of_suspect_lists(self._own, report.layout.unknown)
        self._about: dict[int, str] = {}  # by an entry's identity, the drug or reaction that its notes are about
        self._answers: dict[str, bool] = {}
        self._unread: list[str] = []

    def case(self) -> Case:
        own, values = self._own, self.values
        key = own.values.pop("key", "")
        identifier = checked_id(own.values.pop("id", key))
        if "death_date" in own.values and re.search("[1-9]", own.values["death_date"]):
            self._answers["death"] = True
        reactions = self._reactions()
        for entry in self._entries:
            if not _OF_SERIOUSNESS.isdisjoint(entry.values):
                self._criteria(entry)
        groups = listed_drugs.grouped(self._entries)
        named = [(number, group, listed_drugs.drug(group, values)) for number, group in groups.items()]
        drugs = {number: (drug, group[0]) for number, group, drug in named}
        self._about |= {id(entry): drug.name for _, group, drug in named for entry in group}
        assessments = self._assessments({number: drug.name for number, (drug, _) in drugs.items()}, reactions)
        if not (drugs or reactions or any(self._answers.values()) or "narrative" in own.values):
            raise UserError(tr("It has no drug or reaction."))
        narrative = own.values.pop("narrative", "")
        limits.check_length(narrative, *self._unread)
        if (change := values.text(own, "change")) == "nullification":
            values.warnings.append(tr("Its sender has nullified it."))
        own.notes += [(for_storage("Changed by its sender"), change)] if change else []
        own.notes += [(MEDDRA_VERSION, version)] if (version := values.text(own, "meddra_version")) else []
        primary, *others = self._reporters()
        case = Case(
            values.layout.source,
            identifier,
            narrative,
            # Notes are not analysed, and an outcome that cannot be read may be a death.
            sections={columns.SECTION_OF["comments"]: "\n".join(self._unread)} if self._unread else {},
            report=self._report(reactions.values()),
            reporter=primary,
            other_reporters=tuple(others),
            patient=self._patient(),
            seriousness={name: self._answers[name] for name in sorted(CRITERIA) if name in self._answers},
            reactions=row_merging.listed_once(list(reactions.values())),
            drugs=listed_drugs.once_each(list(drugs.values())),
            assessments=assessments,
        )
        return replace(case, notes=self._notes())

    def _report(self, reactions: Iterable[Reaction]) -> ReportFields:
        own, values = self._own, self.values
        is_fatal = self._answers.get("death") and not any(reaction.outcome for reaction in reactions)
        is_grave = any(self._answers.get(name) for name in CRITERIA)
        # `received` is this version's date, which puts a case's versions in order.
        if first := values.day(own, "first_received"):
            own.notes.append((for_storage("First received by the source"), first))
        return ReportFields(
            report_type=values.one_of(own, "report_type", fields.REPORT_TYPES),
            received=values.day(own, "received") or first,
            worldwide_id=values.text(own, "worldwide_id"),
            first_sender=values.one_of(own, "first_sender", fields.FIRST_SENDERS),
            study_type=values.one_of(own, "study_type", fields.STUDY_TYPES),
            other_id=values.text(own, "other_id"),
            country=values.read(own, "country", cells.country, quiet=True),
            onset=values.day(own, "onset"),
            outcome="fatal" if is_fatal else None,
            serious=None if is_grave else self._answers.get("serious"),
            literature=values.text(own, "literature"),
            study_name=values.text(own, "study_name"),
            study_number=values.text(own, "study_number"),
        )

    def _patient(self) -> Patient:
        own, values = self._own, self.values
        # The band stays among the notes too, since it says more than the group.
        band = values.layout.meaning("age_band", own.values.get("age_band", ""))
        group = values.one_of(own, "age_group", fields.AGE_GROUPS)
        return Patient(
            initials=own.values.pop("initials", None),
            birth_date=values.day(own, "birth_date"),
            age=values.measure(own, "age", listed_values.age),
            age_group=group or (band if band in fields.AGE_GROUPS else None),
            sex=values.read(own, "sex", _sex),
            weight=values.measure(own, "weight", listed_values.weight),
            height=values.measure(own, "height", listed_values.height),
            death_date=values.day(own, "death_date"),
        )

    def _reporters(self) -> list[Reporter]:
        """The primary source comes first."""
        found: dict[tuple[object, ...], tuple[bool, Reporter]] = {}
        for entry in self._entries:
            if _OF_REPORTER.isdisjoint(entry.values):
                continue
            number, is_primary = entry.values.pop("reporter_number", ""), entry.values.pop("primary_source", "")
            if "qualification" in entry.values or "reporter_country" in entry.values:
                qualification = self.values.read(entry, "qualification", cells.qualification)
                country = self.values.read(entry, "reporter_country", cells.country, quiet=True)
                reporter = Reporter(qualification=qualification, country=country)
                is_other = not is_primary or cells.flag(is_primary) is False
                found.setdefault((number, qualification, country), (is_other, reporter))
        return [reporter for _, reporter in sorted(found.values(), key=lambda pair: pair[0])] or [Reporter()]

    def _reactions(self) -> dict[str, Reaction]:
        """By their numbers, where the listing has any."""
        found, values = {}, self.values
        for at, entry in enumerate(self._entries):
            if "reaction" not in entry.values and "local_term" not in entry.values:
                continue
            name = entry.values.pop("reaction", None) or entry.values.pop("local_term")
            outcome, held = self._outcome(entry), self._criteria(entry)
            if outcome == "fatal" or cells.is_death_term(name):
                outcome = "fatal" if outcome in (None, "unknown") else outcome
                held.add("death")
                self._answers["death"] = True
            number = number_key(entry.values.get("reaction_number", f"#{at}"))
            self._about[id(entry)] = name
            found[f"#{at}" if number in found else number] = Reaction(
                name,
                start=values.day(entry, "reaction_start"),
                end=values.day(entry, "reaction_end"),
                duration=values.measure(entry, "reaction_duration", listed_values.period),
                outcome=outcome,
                criteria=tuple(each for each in CRITERIA if each in held) if held else (),
            )
        return found

    def _outcome(self, entry: Entry) -> str | None:
        if (text := entry.values.pop("outcome", None)) is None:
            return None
        meant = self.values.layout.meaning("outcome", text)
        outcome = meant if meant in fields.OUTCOMES else seriousness_cells.read(meant).outcome
        if not outcome and not cells.is_unknown(meant):
            self._keep_grave(entry, "outcome", text)
        return outcome

    def _criteria(self, entry: Entry) -> set[str]:
        """Those that hold for this entry. Each answer counts for the case too, where a yes outweighs a no."""
        if _OF_SERIOUSNESS.isdisjoint(entry.values):
            return set()
        said, values = list[tuple[str, bool]](), self.values
        # The outcome of a reaction that has no name.
        if "outcome" in entry.values and self._outcome(entry) == "fatal":
            said.append(("death", True))
        for name in filter(entry.values.__contains__, _ANSWERS):
            text = entry.values[name]
            if (held := values.read(entry, name, partial(seriousness_cells.box, name), codes="flag")) is not None:
                said.append((name, held))
            else:
                self._unread.append(f"{columns.TARGETS[name]}: {text}")
        for text in filter(None, map(str.strip, _BETWEEN_CRITERIA.split(entry.values.pop("criteria", "")))):
            if (meant := values.layout.meaning("criteria", text)) in _ANSWERS:
                said.append((meant, True))
                entry.notes += [(for_storage("Serious because of"), text)] if meant == "serious" else []
            elif not cells.is_unknown(text):
                cell = seriousness_cells.read(text)
                said += cell.answers.items()
                if not cell.is_whole:
                    self._keep_grave(entry, "criteria", text)
        for name, held in said:
            self._answers[name] = self._answers.get(name, False) or held
        return {name for name, held in said if held}

    def _keep_grave(self, entry: Entry, target: str, text: str) -> None:
        self.values.keep(entry, target, text)
        self._unread.append(f"{label_of(target)}: {text}")

    def _assessments(self, drugs: dict[str, str], reactions: dict[str, Reaction]) -> tuple[Assessment, ...]:
        """One that names a drug or a reaction which the report lacks stays a note."""
        found, values = [], self.values
        for entry in self._entries:
            if "causality" not in entry.values and "rechallenge" not in entry.values:
                continue
            drug, reaction = (number_key(entry.values.get(target, "")) for target in _NUMBERS)
            if (drug and drug not in drugs) or (reaction and reaction not in reactions):
                continue
            said = entry.values.pop("causality", None)
            meant = said and values.layout.meaning("causality", said)
            self._about[id(entry)] = drugs.get(drug, "the assessment")
            found.append(
                Assessment(
                    result=meant and (cells.causality(meant) or meant),
                    drug=drugs.get(drug),
                    reaction=reactions[reaction].name if reaction else None,
                    method=values.text(entry, "method"),
                    by=values.text(entry, "assessor"),
                    rechallenge=values.one_of(entry, "rechallenge", fields.RECHALLENGES),
                    source="other",
                )
            )
        return tuple({repr(each): each for each in found}.values())

    def _notes(self) -> dict[str, str]:
        found: dict[str, dict[str, None]] = {}
        for entry in (self._own, *self._entries):
            if not entry.notes and _NUMBERED.issuperset(entry.values):
                continue
            left = [(label_of(target), text) for target, text in entry.values.items() if target not in _NUMBERS]
            about = self._about.get(id(entry)) or _numbers(entry)
            for label, text in (*entry.notes, *left):
                meant = self.values.noted(label, text)
                if about:
                    found.setdefault(for_storage("About {about}", about=about), {})[f"{label}: {meant}"] = None
                else:
                    found.setdefault(label, {})[meant] = None
        return {label: "; ".join(sorted(texts)) for label, texts in sorted(found.items())}


def _numbers(entry: Entry, names: Sequence[str] = ("drug", "reaction")) -> str:
    return ", ".join(f"{name} {number}" for name in names if (number := entry.values.get(f"{name}_number")))
