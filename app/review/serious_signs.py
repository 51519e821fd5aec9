"""Whatever hints that a case may be serious. A case with any of these is never finished without being read."""

from collections.abc import Iterator

from app.assessment import facts
from app.case import scans
from app.case.fields import display_name
from app.case.model import UNREAD_BOXES, UNREAD_FILES
from app.case.states import Stage
from app.review import attachments
from app.review.state import Review
from inference.text.folding import fold
from inference.triage.cues import CueFinder
from resources.translations import tr


def serious_signs(review: Review) -> Iterator[str]:
    """The gravest first. A reviewer's earlier "no" silences none, since it is somebody's judgement of one case."""
    if _tells_of_a_death(review):
        yield tr("It tells of a death.")
    for name, criterion in review.criteria.items():
        if criterion.applies or criterion.proposed:
            yield tr("It may be serious: {criterion}.", criterion=display_name(name))
    if any(version.report.serious or facts.criteria(version) for version in review.versions):
        yield tr("The source reported it as serious.")
    yield from _unread(review)
    for name, criterion in review.criteria.items():
        if criterion.predicted:
            yield tr("The model suspects that it is serious: {criterion}.", criterion=display_name(name))
        for prompt in criterion.set_aside:
            yield tr(
                "“{words}” could mean {criterion}.",
                words=review.text.text[prompt.start : prompt.end],
                criterion=display_name(name),
            )
    if review.triage and review.triage.look_first:
        yield tr("The model asks for it to be read first.")
    yield from _in_the_fields(review)
    if review.proposed.report.emergency_visit:
        yield tr("It tells of an emergency visit.")
    if any(item.value("bleeding") for item in review.items["reactions"]):
        yield tr("It tells of bleeding.")


def is_unassessed(review: Review) -> bool:
    """Whether a death could hide in what no model has read. Then nothing may propose that a criterion does not hold."""
    case = review.imported
    answered = bool(case.seriousness) or case.report.serious is not None
    return any(_unread(review, needs_narrative=not answered))


def _unread(review: Review, needs_narrative: bool = True) -> Iterator[str]:
    if scans.unread(review.imported.scans):
        yield tr("Not all of its scanned pages could be read.")
    if UNREAD_BOXES in review.imported.notes:
        yield tr("Not all of its tick boxes could be read.")
    if review.imported.notes.get(UNREAD_FILES) or attachments.attached(review):
        yield tr("It has attached files that the models have not read.")
    if not review.imported.narrative.strip():
        if needs_narrative:
            yield tr("It has no narrative to judge it by.")
    elif review.stage != Stage.ANALYSED or not review.triage:
        yield tr("Its analysis failed.") if review.stage == Stage.FAILED else tr("Its analysis has not finished.")
    elif not review.triage.assessed:
        yield tr("The models do not know its language.")


def _in_the_fields(review: Review) -> Iterator[str]:
    """Triage reads the narrative alone, and a report may say "Sudden death" only as a reaction or in a comment."""
    case, finder = review.proposed, CueFinder(review.settings.important_events)
    named = (words for each in case.reactions for words in (facts.wordings(each), *each.signs))
    for words in filter(None, (*named, case.report.reporter_comment, case.report.sender_comment, *case.notes.values())):
        folded = fold(words).text
        for cue in finder.find(folded, None):
            if cue.criterion != "none":
                yield tr("One of its fields says “{words}”, which may be serious.", words=folded[cue.start : cue.end])


def _tells_of_a_death(review: Review) -> bool:
    spans = review.spans.by_id.values()
    fatal = any(span.type == "outcome" and span.entity.value == "fatal" and span.entity.occurred for span in spans)
    return fatal or review.criteria["death"].proposed or any(map(facts.died, (*review.versions, review.proposed)))
