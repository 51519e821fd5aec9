"""What a case says in each box of the CIOMS I form. What is unknown stays blank and unticked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from app import e2b
from app.assessment import facts
from app.case.dates import earliest, spelt_out
from app.case.fields import FIELDS, REACTION_LISTS, display_name, format_value
from app.case.model import Case, Dosage, Drug, Part, Reporter
from app.case.outgoing import OutgoingCase
from app.case.problems import Problem, export_gap
from app.settings import Settings
from resources.translations import tr, tr_stored
from resources.translations.language import ENGLISH, speaking

_SUSPECT = ("suspect", "interacting", "not_administered")
_PROFESSIONALS = ("physician", "pharmacist", "other_health_professional")
# The boxes of a report's further texts. Any other follows the narrative.
_SECTION_BOXES = {"Other medicines": "22", "History": "23", "Current illness": "23", "Allergies": "23"}
_STUDY = ("study_name", "study_number", "study_registration", "study_country")
_REAPPEARED = {"recurred": "yes", "did_not_recur": "no", "not_done": "na"}


@dataclass(frozen=True)
class BoxContents:
    texts: dict[str, str]  # by the number of the box
    ticks: dict[str, set[str]]
    gaps: list[Problem]


def box_contents(outgoing: OutgoingCase, settings: Settings) -> BoxContents:
    with speaking(ENGLISH):  # as the form's own words are
        texts, ticks = _filled(outgoing, settings)
    case = outgoing.case
    required = (
        ("1", any(texts[box] for box in ("1", "2", "2a", "3")), tr("No patient is identified.")),
        ("7+13", case.reactions, tr("No reaction has been accepted.")),
        ("14", any(drug.role in _SUSPECT for drug in case.drugs), tr("No suspect drug has been accepted.")),
        ("24a", settings.organisation, tr("The settings name no organisation.")),
        ("24c", case.report.day_zero, tr("Day zero is unknown.")),
    )
    gaps = [export_gap(case.id, f"CIOMS {box}", why) for box, known, why in required if not known]
    if unprinted := [tr_stored(label) for label in case.notes if label not in e2b.standard_notes(case)]:
        why = tr("These notes have no box and are not printed: {names}.", names=", ".join(unprinted))
        gaps.append(export_gap(case.id, "notes", why, blocking=False))
    return BoxContents(texts, ticks, gaps)


def _filled(outgoing: OutgoingCase, settings: Settings) -> tuple[dict[str, str], dict[str, set[str]]]:
    case = outgoing.case
    report, patient = case.report, case.patient
    suspects = [drug for drug in case.drugs if drug.role in _SUSPECT]
    onset = report.onset or earliest(*(reaction.start for reaction in case.reactions))
    concomitant = [drug for drug in case.drugs if drug.role in ("concomitant", None)]
    signature = (
        outgoing.signed_by and f"Signed off by {outgoing.signed_by} {spelt_out((outgoing.signed_at or '')[:10])}"
    )
    if outgoing.approved_by:
        signature = f"{signature}. Approved by {outgoing.approved_by} {spelt_out((outgoing.approved_at or '')[:10])}"
    texts = {
        "1": patient.initials or "",
        "1a": report.country or case.reporter.country or "",
        "2": spelt_out(patient.birth_date),
        "2a": format_value(patient.age) or format_value(patient.age_group, "choice"),
        "3": format_value(patient.sex, "choice"),
        "4-6": spelt_out(onset),
        "7+13": _description(outgoing),
        "14": _each(suspects, _identity),
        "15": _regimens(suspects, _dosing),
        "16": _regimens(suspects, lambda dosage: format_value(dosage.route, "choice")),
        "17": _each(suspects, _indication),
        "18": _regimens(suspects, lambda dosage: _period(dosage.start, dosage.end)),
        "19": _regimens(suspects, lambda dosage: format_value(dosage.duration)),
        # A case records the action and the outcome, but not that one followed the other, so this box is not ticked.
        "20": _each(suspects, lambda drug: drug.action and f"Action: {display_name(drug.action)}"),
        "21": _each(suspects, lambda drug: _join(", ", *map(display_name, _rechallenges(case, drug)))),
        "22": _join("\n", *(_in_full(drug) + ("" if drug.role else " (role unknown)") for drug in concomitant)),
        "23": _history(case),
        "24a": _join("\n", settings.organisation, settings.country),
        "24b": _join("\n", case.id, report.worldwide_id != case.id and report.worldwide_id),
        "24c": _join("\n", spelt_out(report.day_zero), _labelled("Latest", spelt_out(report.latest_information))),
        "25": _join("\n", spelt_out(date.today().isoformat()), signature),
        "25a": f"Version {outgoing.version}",
        "25b": _join("\n", *map(_reporter, case.reporters)),
    }
    for heading, text in case.sections.items():
        if box := _SECTION_BOXES.get(heading):
            texts[box] = _join("\n", texts[box], _labelled(heading, text))
    rechallenges = _rechallenges(case, suspects[0]) if len(suspects) == 1 else []
    ticks = {
        "8-12": {*facts.criteria(case), *["death"] * facts.fatal_outcome(case)},
        "21": {_REAPPEARED.get(rechallenges[0], "")} if len(rechallenges) == 1 else set(),
        "24d": {
            report.report_type or "",
            "literature" if report.literature else "",
            "professional" if any(each.qualification in _PROFESSIONALS for each in case.reporters) else "",
        },
        "25a": {"initial" if outgoing.version == 1 else "follow_up"},
    }
    return texts, ticks


def _description(outgoing: OutgoingCase) -> str:
    case = outgoing.case
    reactions = (
        _join(
            "; ",
            f"{number}. {reaction.wording}",
            _facts("reactions", reaction, but=("name", "site", "bleeding")),
            _labelled("Serious", ", ".join(map(display_name, reaction.criteria))),
            *(_labelled(label, ", ".join(getattr(reaction, name))) for name, label in REACTION_LISTS.items()),
        )
        for number, reaction in enumerate(case.reactions, 1)
    )
    # What a reader must not miss comes before the narrative, and so on the first page.
    summary = _join(
        "\n",
        outgoing.change and f"{outgoing.change[0].upper()}: {outgoing.change[1]}",
        _facts("patient", case.patient, only=("death_date", "cause_of_death", "cause_code", "autopsy")),
        *reactions,
        _labelled("Serious by the source", format_value(case.report.serious)),
        _facts("report", case.report, only=("outcome", "emergency_visit")),
    )
    lists = {
        "Tests": (_join("; ", test.name, _facts("tests", test, but=("name",))) for test in case.tests),
        "Treatment of the reaction": (_in_full(drug) for drug in case.drugs if drug.role == "treatment"),
        "Assessments": (_facts("assessments", assessment) for assessment in case.assessments),
        "Reporter's comment": (case.report.reporter_comment,),
        "Sender's comment": (case.report.sender_comment,),
        "Other fields of the source": (f"{label}: {text}" for label, text in e2b.standard_notes(case).items()),
    }
    return _join(
        "\n\n",
        summary,
        case.own_narrative or case.narrative,
        *(f"{heading}:\n{text}" for heading, text in case.sections.items() if heading not in _SECTION_BOXES),
        *(f"{heading}:\n{text}" for heading, lines in lists.items() if (text := _join("\n", *lines))),
        _facts("report", case.report, only=("study_type", "other_id", "linked_report", "literature", *_STUDY)),
    )


def _reporter(reporter: Reporter) -> str:
    return _join(
        ", ",
        _join(" ", reporter.title, reporter.full_name),
        format_value(reporter.qualification, "choice"),
        *(reporter.department, reporter.organisation, reporter.street, _join(" ", reporter.postcode, reporter.city)),
        *(reporter.state, reporter.country, reporter.telephone, reporter.email),
    )


def _history(case: Case) -> str:
    return _join(
        "\n",
        *(_join(", ", item.name, format_value(item.code), _period(item.start, item.end)) for item in case.history),
        case.patient.history_text,
        _facts("patient", case.patient, only=("weight", "height", "last_menstrual_period", "gestation")),
        *(f"Past drug: {_in_full(drug)}" for drug in case.drugs if drug.role == "past"),
        _labelled("Parent", _facts("parent", case.parent)),
    )


def _identity(drug: Drug) -> str:
    return _join(
        ", ",
        _join(" ", drug.name, drug.code and f"= {format_value(drug.code)}"),
        drug.manufacturer,
        _facts("drugs", drug, only=("authorisation_number", "authorisation_country")),
        *dict.fromkeys(dosage.lot and f"lot {dosage.lot}" for dosage in drug.dosages),
        drug.role in ("interacting", "not_administered") and format_value(drug.role, "choice"),
        *map(display_name, drug.situations),
    )


def _indication(drug: Drug) -> str:
    return _join(" ", drug.indication, format_value(drug.indication_code))


def _dosing(dosage: Dosage) -> str:
    """Each administration and its interval. A daily dose worked out from them would be a value nobody reported."""
    regimen = _join(" ", format_value(dosage.dose), dosage.interval and f"every {format_value(dosage.interval)}")
    return _join(", ", regimen, dosage.form, dosage.text and f"“{dosage.text}”")


def _in_full(drug: Drug) -> str:
    regimens = (
        _join(
            ", ",
            _dosing(each),
            format_value(each.route, "choice"),
            _period(each.start, each.end),
            format_value(each.duration),
        )
        for each in drug.dosages
    )
    return _join(
        "; ", _identity(drug), *regimens, _labelled("For", _indication(drug)), format_value(drug.action, "choice")
    )


def _rechallenges(case: Case, drug: Drug) -> list[str]:
    return sorted({each.rechallenge for each in case.assessments if each.rechallenge and each.drug == drug.name})


def _each(drugs: Iterable[Drug], say: Callable[[Drug], str | None]) -> str:
    return "\n".join(f"#{number}) {text}" for number, drug in enumerate(drugs, 1) if (text := say(drug)))


def _regimens(drugs: Iterable[Drug], say: Callable[[Dosage], str]) -> str:
    """The bracket keeps "#1) 2.5 mg" from being read as 12.5 mg."""
    return "\n".join(
        f"#{number}{f'.{regimen}' if len(drug.dosages) > 1 else ''}) {text}"
        for number, drug in enumerate(drugs, 1)
        for regimen, dosage in enumerate(drug.dosages, 1)
        if (text := say(dosage))
    )


def _facts(block: str, part: Part, only: tuple[str, ...] = (), but: tuple[str, ...] = ()) -> str:
    fields = (field for field in FIELDS[block] if field.name not in but and (not only or field.name in only))
    shown = ((field, format_value(getattr(part, field.name), field.kind)) for field in fields)
    return _join(
        "; ", *(_labelled(field.label, spelt_out(text) if field.kind == "date" else text) for field, text in shown)
    )


def _period(start: str | None, end: str | None) -> str:
    return _join(" ", start and f"from {spelt_out(start)}", end and f"to {spelt_out(end)}")


def _labelled(label: str, text: str | None) -> str:
    return f"{label}: {text}" if text else ""


def _join(separator: str, *texts: object) -> str:
    return separator.join(str(text) for text in texts if text)
