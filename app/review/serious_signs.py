"""Whatever hints that a case may be serious. A case with any of these is never finished without being read."""

from collections.abc import Iterator

from app.assessment import facts
from app.case import scans
from app.case.fields import display_name
from app.case.model import UNREAD_FILES
from app.case.states import Stage
from app.review import attachments
from app.review.state import Review
from inference.text.folding import fold
from inference.triage.cues import CueFinder


def serious_signs(review: Review) -> Iterator[str]:
    """The gravest first. A reviewer's earlier "no" silences none, since it is somebody's judgement of one case."""
    if _tells_of_a_death(review):
        yield "It tells of a death."
    for name, criterion in review.criteria.items():
        if criterion.applies or criterion.proposed:
            yield f"It may be serious: {display_name(name)}."
    if any(version.report.serious or facts.criteria(version) for version in review.versions):
        yield "The source reported it as serious."
    if scans.unread(review.imported.scans):
        yield "Not all of its scanned pages could be read."
    if review.imported.notes.get(UNREAD_FILES) or attachments.attached(review):
        yield "It has attached files that the models have not read."
    if not review.imported.narrative.strip():
        yield "It has no narrative to judge it by."
    elif review.stage != Stage.ANALYSED or not review.triage:
        yield "Its analysis failed." if review.stage == Stage.FAILED else "Its analysis has not finished."
    elif not review.triage.assessed:
        yield "The models do not know its language."
    for name, criterion in review.criteria.items():
        if criterion.predicted:
            yield f"The model suspects that it is serious: {display_name(name)}."
        for prompt in criterion.set_aside:
            yield f"“{review.text.text[prompt.start : prompt.end]}” could mean {display_name(name)}."
    if review.triage and review.triage.look_first:
        yield "The model asks for it to be read first."
    yield from _in_the_fields(review)
    if review.proposed.report.emergency_visit:
        yield "It tells of an emergency visit."
    if any(item.value("bleeding") for item in review.items["reactions"]):
        yield "It tells of bleeding."


def _in_the_fields(review: Review) -> Iterator[str]:
    """Triage reads the narrative alone, and a report may say "Sudden death" only as a reaction or in a comment."""
    case, finder = review.proposed, CueFinder(review.settings.important_events)
    named = (words for each in case.reactions for words in (facts.wordings(each), *each.signs))
    for words in filter(None, (*named, case.report.reporter_comment, case.report.sender_comment, *case.notes.values())):
        folded = fold(words).text
        for cue in finder.find(folded, None):
            if cue.criterion != "none":
                yield f"One of its fields says “{folded[cue.start : cue.end]}”, which may be serious."


def _tells_of_a_death(review: Review) -> bool:
    spans = review.spans.by_id.values()
    fatal = any(span.type == "outcome" and span.entity.value == "fatal" and span.entity.occurred for span in spans)
    return fatal or review.criteria["death"].proposed or any(map(facts.died, (*review.versions, review.proposed)))
