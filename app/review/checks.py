"""What stands between a case and its sign-off, and what the reviewer should know first."""

import textwrap
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from app import assessment
from app.case import scans
from app.case.dates import named_day
from app.case.fields import FIELD_BY_NAME, display_name
from app.case.model import UNREAD_BOXES, UNREAD_FILES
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
from resources.translations import tr, tr_later, tr_stored
from resources.translations.formats import listed, percent

# Spans that say nothing in the case until they are linked to what they describe.
_DEPENDENT = (*scheme.DRUG_ATTRIBUTES, "test_result", "severity", "body_site")
_SUBJECTS = {
    "several_patients": tr_later("The report tells of several patients (“{words}”). Each needs a case of their own."),
    "mother_and_child": tr_later(
        "The report tells of a mother and a child (“{words}”). Each who had a reaction needs a case."
    ),
}
# By whether the other value was imported, and whether its source gives both.
_DISAGREEMENTS = {
    (True, False): tr_later("{what} is {ours}, but the follow-up says {theirs}."),
    (True, True): tr_later("{what} is {ours}, but the follow-up also says {theirs}."),
    (False, False): tr_later("{what} is {ours}, but the narrative says {theirs}."),
    (False, True): tr_later("{what} is {ours}, but the narrative also says {theirs}."),
}
_UNREAD_PAGE = {
    "nothing": tr_later("No text could be read on page {page} of {file}. Read the page yourself."),
    "part": tr_later("Not all of page {page} of {file} could be read. Read the page yourself."),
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
        found.append(_stop(tr("Confirm the seriousness."), "seriousness"))
    for name, criterion in review.criteria.items():
        if criterion.confirmed and criterion.unplaced:
            found.append(
                _stop(tr("Pick the reaction that {criterion} holds for.", criterion=display_name(name)), "seriousness")
            )
    death = review.criteria["death"]
    for item, reaction in zip(review.accepted_items["reactions"], review.case.reactions, strict=False):
        if death.confirmed and (reaction.outcome == "fatal") != ("death" in reaction.criteria):
            message = tr("The outcome of {item} and its death criterion disagree.", item=item.title)
            found.append(_stop(message, "reactions", field="outcome", ids=tuple(item.ids)))
    if death.confirmed and not death.applies and review.case.report.outcome == "fatal":
        found.append(
            _stop(
                tr("The event's outcome is fatal, but death is ruled out."), "report", field="outcome", ids=("report",)
            )
        )
    return found + missing_roles(review.accepted_items) + _reworded_codes(review.accepted_items)


def _reworded_codes(items: Items) -> list[Problem]:
    message = tr_later("The code of “{words}” was given for other words. Confirm or change it.")
    return [
        _stop(tr(message, words=slot.words.wording or item.title), item.section, field=slot.field, ids=tuple(item.ids))
        for item, slot in coding.slots(items)
        if slot.state == CodeState.REWORDED
    ]


def missing_roles(items: Items) -> list[Problem]:
    drugs = (item for item in items["drugs"] if not item.value("role"))
    return [
        _stop(tr("Give {item} its role.", item=item.title), "drugs", field="role", ids=tuple(item.ids))
        for item in drugs
    ]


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
        yield _caution(tr(_SUBJECTS[found.kind], words=words), field=found.kind, span=(found.start, found.end))


def _unread_files(review: Review) -> Iterator[Problem]:
    if names := review.imported.notes.get(UNREAD_FILES):
        yield _caution(
            tr("No text was read from these attachments, so look at them yourself: {names}.", names=tr_stored(names)),
            "original",
        )
    if labels := review.imported.notes.get(UNREAD_BOXES):
        yield _caution(
            tr("Its tick boxes could not be read, so look in the original for what is ticked: {labels}", labels=labels),
            "original",
        )
    for page in scans.unread(review.imported.scans):
        yield _caution(tr(_UNREAD_PAGE[page.read], page=page.page + 1, file=page.name), "original")


def _serious_words(review: Review) -> Iterator[Problem]:
    text = review.text.text
    if review.stage == Stage.FAILED and text:
        yield _caution(tr("The analysis failed. Read the whole narrative yourself."))
    elif review.stage != Stage.ANALYSED and text:
        yield _caution(tr("The analysis has not finished. Read the whole narrative yourself."))
    elif review.triage and not review.triage.assessed and text:
        yield _caution(tr("The models do not know this language. Read the whole narrative yourself."))
    for name, criterion in review.criteria.items():
        if criterion.applies:
            continue
        if criterion.predicted and not criterion.stated:
            message = tr(
                "The model gives {criterion} a chance of {chance}, and it is not ticked.",
                criterion=display_name(name),
                chance=percent(criterion.probability or 0),
            )
            yield _caution(message, span=next(iter(criterion.evidence), None))
        said = {text[p.start : p.end].casefold(): p for p in (*criterion.set_aside, *criterion.stated)}
        for prompt in said.values():
            words, meaning = text[prompt.start : prompt.end], display_name(name)
            if prompt.set_aside:
                message = tr(
                    "“{words}” could mean {criterion}, and was set aside as {why}.",
                    words=words,
                    criterion=meaning,
                    why=display_name(prompt.set_aside),
                )
            else:
                message = tr("“{words}” could mean {criterion}, and was ruled out.", words=words, criterion=meaning)
            yield _caution(message, span=(prompt.start, prompt.end))


def _undecided(review: Review) -> Iterator[Problem]:
    if waiting := review.open_items:
        names = "; ".join(_open_part(review, item) for item in waiting[:6]) + "…" * (len(waiting) > 6)
        span = review.open_spans(waiting[0])[0]
        message = tr("Suggestions that are not accepted stay out of the case: {names}.", names=names)
        yield _caution(message, span=(span.entity.start, span.entity.end))


def _left_out(review: Review, suggestions: bool) -> Iterator[Problem]:
    for span in review.spans.by_id.values():
        offsets, entity = (span.entity.start, span.entity.end), span.entity
        if span.type == "outcome" and span.state != "rejected" and entity.occurred:
            yield from _outcome_left_out(review, span) if suggestions or not review.items_of(span) else ()
        elif span.state == "accepted" and entity.occurred and not review.items_of(span):
            if span.type in _DEPENDENT or (span.type == "date" and span.corrected):
                yield _caution(
                    tr("“{words}” is linked to nothing, so it is not in the case.", words=span.words), span=offsets
                )
        elif span.provisional and entity.occurred:
            message = tr(
                "“{words}” rests on a date that is not accepted, so it is not in the case. Accept that date, or "
                "set this one's value.",
                words=span.words,
            )
            yield _caution(message, span=offsets)
        elif span.state == "accepted" and entity.ambiguous:
            yield _caution(
                tr(
                    "“{words}” could be {readings}. Set its value.",
                    words=span.words,
                    readings=listed(map(named_day, entity.ambiguous), "or"),
                ),
                span=offsets,
            )


def _open_part(review: Review, item: Item) -> str:
    """A suggested item by its name. Of one that is in the case already, the words that are still suggested."""
    if item.title and not item.in_case:
        return item.title
    words = dict.fromkeys(span.words for span in review.open_spans(item) if span.state == "suggested")
    quoted = ", ".join(tr("“{words}”", words=textwrap.shorten(each, 40, placeholder="…")) for each in words) or tr(
        "the links"
    )
    return tr("{quoted} of {item}", quoted=quoted, item=item.title) if item.title else quoted


def _outcome_left_out(review: Review, span: ReviewedSpan) -> Iterator[Problem]:
    offsets, owners = (span.entity.start, span.entity.end), review.items_of(span)
    fatal = span.entity.value == "fatal"
    if not fatal and not owners:
        yield _caution(
            tr("The outcome “{words}” is linked to no reaction, so it is not in the case.", words=span.words),
            span=offsets,
        )
    elif fatal and (span.state == "suggested" or not any(item.in_case for item in owners)):
        if owners:
            message = tr("The fatal outcome “{words}” is not accepted, so it is not in the case.", words=span.words)
        else:
            message = tr(
                "The fatal outcome “{words}” is linked to no reaction, so it is not in the case.", words=span.words
            )
        if review.criteria["death"].applies:
            message += " " + tr("The case is still serious by death.")
        yield _caution(message, span=offsets)


def disagreements(review: Review) -> Iterator[Problem]:
    for item in review.all_items():
        for spec in FIELD_BY_NAME[item.section].values():
            if (entry := item.entries.get(spec.name)) and entry.conflict:
                what = tr("{field} of {item}", field=spec.label, item=item.title) if item.title else spec.label
                ours, theirs = (spoken(spec, each.value) or display_name("unknown") for each in (entry, entry.conflict))
                said = _DISAGREEMENTS[entry.conflict.origin == "imported", bool(entry.others)]
                message = tr(said, what=what, ours=ours, theirs=theirs)
                yield _caution(message, item.section, field=spec.name, ids=tuple(item.ids))


def _follow_ups(review: Review) -> Iterator[Problem]:
    if waiting := unjudged_follow_ups(review):
        message = tr("The follow-up counts as significant, unless you say otherwise.")
        if not all(each.received for each in waiting):
            message += " " + tr("Its day of receipt is unknown, and so is its deadline.")
        yield _caution(message, "follow_up")
