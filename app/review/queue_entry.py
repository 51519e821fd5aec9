"""Where a case stands: what the queue, the overview and `list` say of it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from app.case import scans
from app.case.fields import TIME_UNITS, age_in_years, display_name, english_name, english_value, format_value
from app.case.model import CRITERIA, UNREAD_BOXES
from app.case.states import SIGNED, CaseStatus, Stage
from app.review import approval, usefulness
from app.review.deadlines import case_deadline
from app.review.decisions import decisions_under
from app.review.items import Item
from app.review.letters import next_reminder
from app.review.reviewed_spans import span_id
from app.review.state import Review
from app.terminology.counting import Counted, as_lines
from inference.analysis import Quantity
from inference.scheme import SUSPECT_ROLES
from inference.text.folding import fold_key
from resources.translations import tr, tr_context, tr_later

# The fields whose filling the overview counts, as imported and with the narrative's suggestions.
KEY_FIELDS = (
    ("patient", "age"),
    ("patient", "sex"),
    ("patient", "weight"),
    ("reactions", "name"),
    ("reactions", "start"),
    ("reactions", "outcome"),
    ("drugs", "name"),
    ("drugs", "indication"),
    ("drugs", "action"),
    ("dosages", "dose"),
    ("dosages", "route"),
    ("dosages", "start"),
    ("history", "name"),
    ("tests", "name"),
)


# Bands of priority, which the queue shows.
DEATH, MAYBE_DEATH = 5.0, 4.5
_SHORT_AGES = {"y": tr_later("{amount} y"), "mo": tr_later("{amount} mo")}
_TIME_CODES = {word: unit for unit, word in TIME_UNITS.items()}
_PATIENT = re.compile(rf"(?:(\d+(?:\.\d+)?) ({'|'.join((*_TIME_CODES, *_SHORT_AGES))})s?)? ?([FM])?")


def queue_row(review: Review) -> dict[str, Any]:
    priority, concern = _priority(review)
    waiting = review.status.name in (CaseStatus.TO_REVIEW, *SIGNED)
    due = case_deadline(review).due if waiting else None
    reactions = review.items["reactions"]
    suspects = [drug for drug in review.items["drugs"] if drug.value("role") in SUSPECT_ROLES]
    named = [" ".join(", ".join(item.name for item in items[:4])[:160].split()) for items in (reactions, suspects)]
    summary = " · ".join(filter(None, named))
    return {
        "status": review.status.name,
        "priority": priority,
        "concern": concern,
        "serious": priority >= 2,
        "beyond_ticks": bool(beyond_ticks(review)),
        "reminder": reminder.isoformat() if (reminder := next_reminder(review)) else None,
        "bleeding": any(item.value("bleeding") for item in reactions),
        "due": due.isoformat() if due else None,
        "received": review.case.report.received,
        "patient": _stored_patient(review.items["patient"][0]),
        "summary": " ".join((summary or review.text.text)[:160].split()),
        "age": age_in_years(review.items["patient"][0].value("age")),
        "reactions": named[0] or None,
        "drugs": named[1] or None,
        "assignee": review.decisions.get("assignee"),
        "signer": approval.signer(review),
        "days_late": (review.submitted and review.submitted.days_late()) or None,
    }


def listing(review: Review) -> dict[str, Any]:
    """A case as `caselight-cli list` gives it. Its age and sex are imported or accepted, never merely suggested."""
    case, row = review.case, queue_row(review)
    return {
        "id": case.id,
        "number": review.number,
        "case_number": review.case_number,
        "source": case.source,
        "versions": len(review.versions),
        "narrative": case.narrative,
        "age_years": age_in_years(case.patient.age),
        "sex": case.patient.sex,
        "day_zero": case.report.day_zero,
        "analysis": review.stage,
        "look_first": row["serious"],
        "signed_by": review.status.by if review.status.signed else None,
        "approved_by": review.status.approval and review.status.approval.by,
        "sent_back_to": approval.sent_back_to(review),
        **{name: row[name] for name in ("status", "received", "due", "days_late", "concern", "summary", "assignee")},
    }


def findings_row(review: Review) -> dict[str, Any]:
    suggested = set(map(span_id, review.extraction.entities))
    fates: Counter[str] = Counter()
    for name, decision in decisions_under(review.decisions, "span"):
        entity = decision["entity"]
        changed = "reviewer" in (entity["source"], entity.get("value_source"))
        if name in suggested:
            fates["corrected" if changed and decision["verdict"] == "accepted" else decision["verdict"]] += 1
        else:
            fates["added"] += changed and decision["verdict"] == "accepted"
    filled = {
        (item.section, name) for item in review.all_items() for name in item.entries if item.value(name) is not None
    }
    imported = {
        (item.section, name)
        for item in review.all_items()
        for name in item.entries
        if getattr(item.imported, name, None)
    }
    return {
        **{section: _names(review.items[section]) for section in ("drugs", "reactions")},
        **counted_terms(review),
        "main_drug": usefulness.main_drug(review),
        **{fate: fates[fate] for fate in ("accepted", "corrected", "rejected", "added")},
        "filled_before": sum(1 << bit for bit, key in enumerate(KEY_FIELDS) if key in imported),
        "filled_after": sum(1 << bit for bit, key in enumerate(KEY_FIELDS) if key in filled),
    }


def counted_terms(review: Review) -> dict[str, str]:
    return {
        f"{kind}_terms": as_lines(Counted.of(item.name, item.value("code")) for item in review.items[f"{kind}s"])
        for kind in ("drug", "reaction")
    }


def _names(items: Iterable[Item]) -> str:
    return "\n".join(dict.fromkeys(fold_key(item.name) for item in items if item.name))


def shown_concern(stored: str) -> str:
    """A queue row keeps its concern in English, as `list` gives it."""
    words = display_name(stored.removesuffix("?"))
    return tr("{criterion}?", criterion=words) if stored.endswith("?") else words


def shown_patient(stored: str) -> str:
    """A queue row's age and sex, such as "75 y M"."""
    if not (parts := _PATIENT.fullmatch(stored)):
        return stored
    amount, unit, sex = parts.groups()
    if unit in _SHORT_AGES:
        aged = tr(_SHORT_AGES[unit], amount=amount)
    else:
        aged = format_value(Quantity(float(amount), _TIME_CODES[unit])) if unit else ""
    return " ".join(filter(None, (aged, sex and {"F": tr_context("sex", "F"), "M": tr_context("sex", "M")}[sex])))


def patient_line(patient: Item) -> str:
    return shown_patient(_stored_patient(patient))


def _stored_patient(patient: Item) -> str:
    age, sex = patient.value("age"), patient.value("sex")
    in_years = age_in_years(age) or 0
    aged = (
        f"{int(in_years)} y"
        if in_years >= 2
        else f"{round(in_years * 12)} mo"
        if age and age.unit == "a"
        else english_value(age)
    )
    return " ".join(filter(None, (aged, sex and sex[0].upper())))


def beyond_ticks(review: Review) -> list[str]:
    """The criteria that the narrative raises and the source's tick boxes do not."""
    case = review.imported
    has_boxes = case.source == "VAERS" or case.seriousness or case.report.serious is not None
    if review.seriousness_confirmed or not (has_boxes or any(reaction.criteria for reaction in case.reactions)):
        return []
    # A bare "serious" covers every criterion but a death.
    covered = set(CRITERIA[1:]) if case.report.serious and not case.seriousness else set()
    # Most forms have no box for this, and it adds nothing to a case that is serious already.
    covered |= {"medically_important"} if any(each.reported for each in review.criteria.values()) else set()
    return [
        name for name, each in review.criteria.items() if each.applies and not each.reported and name not in covered
    ]


def _priority(review: Review) -> tuple[float, str]:
    """Deaths lie above 5, other serious cases above 3, and what must be looked at above 2. Chance orders a band."""
    triage, held = review.triage, [name for name, criterion in review.criteria.items() if criterion.applies]
    chance = (triage.serious or 0.0) if triage else 0.0
    if review.seriousness_confirmed and not held:
        return 0.0, "not serious"
    if "death" in held:
        return DEATH + chance, "death"
    suspected = [name for name, each in review.criteria.items() if each.predicted and not each.confirmed]
    if "death" in suspected:
        return MAYBE_DEATH + 0.1 + chance / 3, "death?"
    # What could not be assessed might be a death, so it comes straight after them.
    if not review.seriousness_confirmed:
        if review.stage == Stage.FAILED:
            return MAYBE_DEATH, "analysis failed"
        if scans.unread(pages := review.imported.scans):
            return MAYBE_DEATH, "scan partly read" if any(page.words for page in pages) else "scan not read"
        if not review.imported.narrative.strip():
            return MAYBE_DEATH, english_name(held[0]) if held else "no narrative"
        if (triage and not triage.assessed) or UNREAD_BOXES in review.imported.notes:
            return MAYBE_DEATH, english_name(held[0]) if held else "not assessed"
    if held or review.imported.report.serious:
        return 3 + chance, english_name(held[0]) if held else "reported serious"
    if suspected:
        return 3 + chance, f"{english_name(suspected[0])}?"
    if triage is None:
        return 1.5, ""
    return (2 + chance, "look first") if triage.look_first else (chance, "")
