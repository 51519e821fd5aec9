"""What stands between a case and its sign-off, and what the reviewer should know first."""

import textwrap
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from app import assessment
from app.case import scans
from app.case.fields import FIELD_BY_NAME, display_name
from app.case.model import UNREAD_FILES
from app.case.problems import Problem
from app.case.states import Stage
from app.review import case_narrative, coding, links
from app.review.assembly import Items
from app.review.code_slots import CodeState
from app.review.deadlines import unjudged_follow_ups
from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan
from app.review.state import Review
from app.review.wording import spoken
from inference import scheme
from inference.particulars.subjects import subjects

# Spans that say nothing in the case until they are linked to what they describe.
_DEPENDENT = (*scheme.DRUG_ATTRIBUTES, "test_result", "severity", "body_site")
_SUBJECTS = {
    "several_patients": "The report tells of several patients (“{}”). Each needs a case of their own.",
    "mother_and_child": "The report tells of a mother and a child (“{}”). Each who had a reaction needs a case.",
}
_UNREAD_PAGE = {
    "nothing": "No text could be read on page {page} of {file}. Read the page yourself.",
    "part": "Not all of page {page} of {file} could be read. Read the page yourself.",
}


_stop, _caution = partial(Problem, level="stop"), partial(Problem, level="caution")


def locate_problem(review: Review, finding: Problem, items: Items | None = None) -> Problem:
    """A finding on the resulting case, or on the one that these `items` make, led back to the item it came from."""
    section = "drugs" if finding.section == "dosages" else finding.section
    members = (items or review.accepted_items).get(section or "", [])
    index = 0 if finding.index is None and section in ("report", "reporter", "patient", "parent") else finding.index
    item = members[index] if index is not None and index < len(members) else None
    if item and finding.section == "dosages":
        item = next(iter(item.dosages[finding.dosage or 0 :]), item)
    return replace(finding, level="note" if finding.level == "note" else "warn", ids=tuple(item.ids) if item else ())


def blocking_checks(review: Review) -> list[Problem]:
    found = []
    if not review.seriousness_confirmed:
        found.append(_stop("Confirm the seriousness.", "seriousness"))
    for name, criterion in review.criteria.items():
        if criterion.confirmed and criterion.unplaced:
            found.append(_stop(f"Pick the reaction that {display_name(name)} holds for.", "seriousness"))
    death = review.criteria["death"]
    for item, reaction in zip(review.accepted_items["reactions"], review.case.reactions, strict=False):
        if death.confirmed and (reaction.outcome == "fatal") != ("death" in reaction.criteria):
            message = f"The outcome of {item.title} and its death criterion disagree."
            found.append(_stop(message, "reactions", field="outcome", ids=tuple(item.ids)))
    if death.confirmed and not death.applies and review.case.report.outcome == "fatal":
        found.append(
            _stop("The event's outcome is fatal, but death is ruled out.", "report", field="outcome", ids=("report",))
        )
    return found + missing_roles(review.accepted_items) + _reworded_codes(review.accepted_items)


def _reworded_codes(items: Items) -> list[Problem]:
    message = "The code of “{}” was given for other words. Confirm or change it."
    return [
        _stop(message.format(slot.words.wording or item.title), item.section, field=slot.field, ids=tuple(item.ids))
        for item, slot in coding.slots(items)
        if slot.state == CodeState.REWORDED
    ]


def missing_roles(items: Items) -> list[Problem]:
    drugs = (item for item in items["drugs"] if not item.value("role"))
    return [_stop(f"Give {item.title} its role.", "drugs", field="role", ids=tuple(item.ids)) for item in drugs]


def cautions(review: Review, *, suggestions: bool = True) -> list[Problem]:
    """Without `suggestions`, nothing is said of what stays out only because it is not decided yet."""
    return [
        *other_patients(review),
        *_unread_files(review),
        *_serious_words(review),
        *(_undecided(review) if suggestions else ()),
        *_left_out(review, suggestions),
        *disagreements(review),
        *_follow_ups(review),
        *case_narrative.problems(review),
    ]


def validity_checks(review: Review) -> list[Problem]:
    """What the case lacks to be valid. Signing it off all the same takes the reviewer's word."""
    return [locate_problem(review, finding) for finding in assessment.validity(review.case)]


def other_patients(review: Review) -> Iterator[Problem]:
    """It is said until the case is linked to the other patient's, or names that report."""
    linked = review.case.report.linked_report or any(link.kind in links.SENT for link in links.links_of(review))
    text = review.text.in_force()
    for found in () if linked else subjects(text):
        words = textwrap.shorten(text[found.start : found.end], 60, placeholder="…")
        yield _caution(_SUBJECTS[found.kind].format(words), field=found.kind, span=(found.start, found.end))


def _unread_files(review: Review) -> Iterator[Problem]:
    if names := review.imported.notes.get(UNREAD_FILES):
        yield _caution(f"No text was read from these attachments, so look at them yourself: {names}.", "original")
    for page in scans.unread(review.imported.scans):
        yield _caution(_UNREAD_PAGE[page.read].format(page=page.page + 1, file=page.name), "original")


def _serious_words(review: Review) -> Iterator[Problem]:
    text = review.text.text
    if review.stage != Stage.ANALYSED and text:
        state = "failed" if review.stage == Stage.FAILED else "has not finished"
        yield _caution(f"The analysis {state}. Read the whole narrative yourself.")
    elif review.triage and not review.triage.assessed and text:
        yield _caution("The models do not know this language. Read the whole narrative yourself.")
    for name, criterion in review.criteria.items():
        if criterion.applies:
            continue
        if criterion.predicted and not criterion.stated:
            message = (
                f"The model gives {display_name(name)} a chance of {criterion.probability:.0%}, and it is not ticked."
            )
            yield _caution(message, span=next(iter(criterion.evidence), None))
        said = {text[p.start : p.end].casefold(): p for p in (*criterion.set_aside, *criterion.stated)}
        for prompt in said.values():
            why = f"set aside as {display_name(prompt.set_aside)}" if prompt.set_aside else "ruled out"
            message = f"“{text[prompt.start : prompt.end]}” could mean {display_name(name)}, and was {why}."
            yield _caution(message, span=(prompt.start, prompt.end))


def _undecided(review: Review) -> Iterator[Problem]:
    if waiting := review.open_items:
        names = "; ".join(_open_part(review, item) for item in waiting[:6]) + "…" * (len(waiting) > 6)
        span = review.open_spans(waiting[0])[0]
        message = f"Suggestions that are not accepted stay out of the case: {names}."
        yield _caution(message, span=(span.entity.start, span.entity.end))


def _left_out(review: Review, suggestions: bool) -> Iterator[Problem]:
    for span in review.spans.by_id.values():
        offsets, entity = (span.entity.start, span.entity.end), span.entity
        if span.type == "outcome" and span.state != "rejected" and entity.occurred:
            yield from _outcome_left_out(review, span) if suggestions or not review.items_of(span) else ()
        elif span.state == "accepted" and entity.occurred and not review.items_of(span):
            if span.type in _DEPENDENT or (span.type == "date" and span.corrected):
                yield _caution(f"“{span.words}” is linked to nothing, so it is not in the case.", span=offsets)
        elif span.provisional and entity.occurred:
            message = f"“{span.words}” rests on a date that is not accepted, so it is not in the case."
            yield _caution(f"{message} Accept that date, or set this one's value.", span=offsets)
        elif span.state == "accepted" and entity.ambiguous:
            yield _caution(f"“{span.words}” could be {' or '.join(entity.ambiguous)}. Set its value.", span=offsets)


def _open_part(review: Review, item: Item) -> str:
    """A suggested item by its name. Of one that is in the case already, the words that are still suggested."""
    if item.title and not item.in_case:
        return item.title
    words = dict.fromkeys(span.words for span in review.open_spans(item) if span.state == "suggested")
    quoted = ", ".join(f"“{textwrap.shorten(each, 40, placeholder='…')}”" for each in words) or "the links"
    return f"{quoted} of {item.title}" if item.title else quoted


def _outcome_left_out(review: Review, span: ReviewedSpan) -> Iterator[Problem]:
    offsets, owners = (span.entity.start, span.entity.end), review.items_of(span)
    fatal = span.entity.value == "fatal"
    what = f"The {'fatal ' * fatal}outcome “{span.words}”"
    still = " The case is still serious by death." * (fatal and review.criteria["death"].applies)
    if not owners:
        yield _caution(f"{what} is linked to no reaction, so it is not in the case.{still}", span=offsets)
    elif fatal and (span.state == "suggested" or not any(item.in_case for item in owners)):
        yield _caution(f"{what} is not accepted, so it is not in the case.{still}", span=offsets)


def disagreements(review: Review) -> Iterator[Problem]:
    for item in review.all_items():
        for spec in FIELD_BY_NAME[item.section].values():
            if (entry := item.entries.get(spec.name)) and entry.conflict:
                other = "the follow-up" if entry.conflict.origin == "imported" else "the narrative"
                other += " also" * bool(entry.others)
                what = f"{spec.label} of {item.title}" if item.title else spec.label
                values = (spoken(spec, value) or "unknown" for value in (entry.value, entry.conflict.value))
                message = "{} is {}, but {other} says {}.".format(what, *values, other=other)
                yield _caution(message, item.section, field=spec.name, ids=tuple(item.ids))


def _follow_ups(review: Review) -> Iterator[Problem]:
    if waiting := unjudged_follow_ups(review):
        undated = " Its day of receipt is unknown, and so is its deadline." * any(not e.received for e in waiting)
        yield _caution(f"The follow-up counts as significant, unless you say otherwise.{undated}", "follow_up")
