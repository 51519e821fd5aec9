"""A form's answer or a set wording settles whether a span happened, whatever the model makes of its context."""

import re
from bisect import bisect_left, bisect_right

from msgspec.structs import replace

from inference import scheme
from inference.analysis import Entity
from inference.answers import Answers
from inference.answers.marks import BREAKS, LONGEST_LABEL
from inference.extraction.forms import Form
from inference.text.context import grammars
from inference.text.folding import Folded
from inference.triage.cues import OTHER_SENSE, CueFinder
from inference.triage.expired import expired_drugs
from inference.values import rules

OWN_LABEL_RULE, NO_DEATH_RULE, FAMILY_RULE = "answer_to_another_label", "no_death", "family_history"
_REACH = 80
# Where a relative might yet be the patient, the span stays a death.
_SURELY_A_RELATIVE = ("relative_long_ago", "the_patients_relative")
_CLAUSE_END = re.compile(r"[\n\r;]|\.(?!\d)")


def with_stated_assertions(form: Form, entities: list[Entity]) -> list[Entity]:
    worded = [_by_wording(form.folded, _of_the_family(form.folded, entity)) for entity in entities]
    answered = _with_answers(form, worded)
    return [_by_own_words(form.text, entity) for entity in answered]


def _by_own_words(text: str, entity: Entity) -> Entity:
    """A tick or a "yes" beside "NKDA" only confirms the denial, so this comes after the answers."""
    if entity.type in ("drug", *scheme.FINDINGS) and rules.has("denial_itself", entity.words(text), "whole"):
        return replace(entity, assertion="negated", assertion_source="denial_itself")
    return entity


def _of_the_family(folded: Folded, entity: Entity) -> Entity:
    """An illness after "family history of" in running text. A reaction there is left to the model."""
    if entity.type == "disease" and entity.occurred:
        span, whole = _span(folded, entity), (0, len(folded.text))
        for grammar in grammars("triage").values():
            if grammar.set_aside(folded.text, span, whole, set(), ("other_person",), {}, only=FAMILY_RULE):
                return replace(entity, assertion="other_person", assertion_source=FAMILY_RULE)
    return entity


def _by_wording(folded: Folded, entity: Entity) -> Entity:
    """The model takes a "not" for a denial, even in "not able to walk" and "cannot exclude"."""
    if entity.assertion != "negated":
        return entity
    start, end = _span(folded, entity)
    before, after = folded.text[max(0, start - _REACH) : start], folded.text[end : end + _REACH]
    if entity.type == "drug" and rules.has("contraindicated_after", after, "start"):
        return replace(entity, assertion="contraindicated", assertion_source="contraindicated")
    if entity.type not in scheme.FINDINGS:
        return entity
    if rules.has("not_excluded_before", before, "end") or rules.has("not_excluded_after", after, "start"):
        return replace(entity, assertion="hypothetical", assertion_source="not_excluded")
    if rules.has("inability", folded.text[start:end], "start") and not _denies(_CLAUSE_END.split(before)[-1]):
        return replace(entity, assertion="occurred", assertion_source="inability")
    return entity


def _with_answers(form: Form, entities: list[Entity]) -> list[Entity]:
    folded, answers = form.folded, form.answers
    if not answers.all and not any(map(_is_death, entities)):
        return entities
    spans = [_span(folded, entity) for entity in entities]
    kinds = list(zip(spans, (entity.type for entity in entities), strict=True))
    settled = answers.settle(
        [span for span, kind in kinds if kind in scheme.ASSERTED],
        [span for span, kind in kinds if kind in ("body_site", "severity")],
    )
    no_death = _no_death(form, entities) if any(map(_is_death, entities)) else {}
    result = []
    for entity, span in zip(entities, spans, strict=True):
        answer = settled.get(span)
        # A negative dechallenge, "(-)", does not mean that the drug was kept.
        if answer and not (entity.type == "action" and answer.mark.kind == "sign"):
            # Under "Family history", a tick does not make the illness the patient's.
            elsewhere = entity.type != "outcome" and entity.assertion in ("other_person", "contraindicated")
            if answer.assertion != "occurred" or not elsewhere:
                entity = replace(entity, assertion=answer.assertion, assertion_source=answer.rule)
        elif _is_death(entity) and (why := next(filter(None, map(no_death.get, range(*span))), None)):
            entity = replace(entity, assertion=why, assertion_source=NO_DEATH_RULE)
        elif entity.assertion == "negated" and _only_a_neighbour_denies(folded.text, answers, *span):
            entity = replace(entity, assertion="occurred", assertion_source=OWN_LABEL_RULE)
        result.append(entity)
    return result


def _is_death(entity: Entity) -> bool:
    return entity.type == "outcome" and entity.value == "fatal" and entity.occurred


def _span(folded: Folded, entity: Entity) -> tuple[int, int]:
    return bisect_right(folded.ends, entity.start), bisect_left(folded.starts, entity.end)


def _no_death(form: Form, entities: list[Entity]) -> dict[int, str]:
    """The assertion at each place where a word of death is denied, a relative's or a foetus's, or has another sense."""
    marked: dict[int, str] = {}
    for cue in CueFinder().with_lookalikes(form.folded.text, None):
        if cue.criterion in ("death", "none") and cue.set_aside in ("negated", OTHER_SENSE):
            marked |= dict.fromkeys(range(cue.start, cue.end), "negated")
        elif (cue.criterion == "death" and cue.aside in _SURELY_A_RELATIVE) or cue.source.endswith(".pregnancy_loss"):
            marked |= dict.fromkeys(range(cue.start, cue.end), "other_person")
    return marked | {
        bisect_right(form.folded.ends, start): "negated" for start, _ in expired_drugs(form.text, entities)
    }


def _only_a_neighbour_denies(text: str, answers: Answers, start: int, end: int) -> bool:
    """Whether a "no" stands in this or the next line, and the span's own clause has no word that could deny it."""
    first, last = answers.clause(start, end)
    first, last = max(first, start - LONGEST_LABEL), min(last, end + LONGEST_LABEL)
    between = (text[min(each.mark.end, end) : max(each.mark.start, start)] for each in answers.denials(start, end))
    if not any(len(re.findall(rf"\s*[{BREAKS}]\s*", words)) < 2 for words in between):
        return False
    own = _CLAUSE_END.split(text[first:start])[-1] + _CLAUSE_END.split(text[start:last], maxsplit=1)[0]
    return not _denies(own)


def _denies(words: str) -> bool:
    return rules.has("negation", words) or rules.has("denial", words)
