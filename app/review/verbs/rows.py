"""Putting a row of the case right as a whole: merging, splitting, and moving it between reactions and history."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from app.case.fields import FIELD_BY_NAME, Value
from app.case.model import CRITERIA
from app.errors import UserError
from app.review.actions import Action
from app.review.causality_matrix import WHO_UMC, is_ours
from app.review.decisions import Change, CriterionDecision, FieldDecision, SpanDecision, decision_at, decisions_under
from app.review.items import Item, Overrides
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan
from app.review.state import Review
from app.review.verbs import form, signs, spans
from app.review.verbs.split_parts import shared_out
from resources.translations import tr

_NAMED = ("reactions", "drugs", "history")


def merge_targets(review: Review, item: Item) -> list[Item]:
    """The rows that this one could be another name for. Two that were each imported or typed are never merged."""
    others = review.items[item.section] if item.section in _NAMED else []
    return [other for other in others if other is not item and (item.narrated or other.narrated)]


def merge(review: Review, item: Item, into: Item) -> Change:
    """The row keeps the name of `into`, and what was typed there. A fatal outcome of either stays."""
    mentions = sorted((*item.mentions, *into.mentions), key=lambda span: span.entity.start)
    values = spans.accept_decisions(review, mentions, [*item.parts, *into.parts])
    for span in mentions:
        # With a name, a mention is no longer told from the others by its site.
        entity = replace(span.entity, name=span.entity.name or span.words, episode=False, aside=False)
        values[f"span/{span.id}"] = SpanDecision("accepted", entity)
    values |= _joined(mentions)
    block, ids, typed = into.imported or item.imported, (*item.ids, *into.ids), Overrides(review.decisions)

    def keep(name: str, value: Value) -> dict[str, FieldDecision]:
        """A code keeps the words that it was chosen for, so that it is asked about if they change."""
        decision = replace(
            typed.of(into.ids, name) or FieldDecision(None), value=value, over=getattr(block, name, None)
        )
        return {f"field/{each}/{name}": decision for each in ids}

    kept = {name: entry.value for name, entry in into.entries.items() if entry.origin == "entered"}
    for name, value in (kept | {"name": into.name}).items():
        values |= keep(name, value)
    if not (item.narrated and into.narrated):
        # A block that stands on no words gathers the mentions that bear its name.
        ends = {span.id for span in mentions}
        parted = (k for k, state in review.spans.links.items() if (k.type, state) == ("same_as", "rejected"))
        values |= {link.key: "accepted" for link in parted if {link.head, link.tail} <= ends}
    after = review.with_decisions(values)
    if (merged := after.item(item.ids)) is None or merged is not after.item(into.ids):
        raise UserError(
            tr("{item} cannot be merged with {into}. Reject one of the two instead.", item=item.title, into=into.title)
        )
    # Only where the words do not say so themselves, or a later split would leave both rows fatal.
    if "fatal" in (item.value("outcome"), into.value("outcome")) and merged.value("outcome") != "fatal":
        values |= keep("outcome", "fatal")
    for doubled in _assessed_twice(review, item, into):
        values |= form.remove_item(review, doubled).values
    return Change(Action.of("merge", what=item.title, into=into.title), values)


def _assessed_twice(review: Review, item: Item, into: Item) -> list[Item]:
    """The company's assessments of `item` that `into` has too. The matrix would hide them, and E2B send both."""
    if item.section == "history" or item.title == into.title:
        return []
    own, other = ("drug", "reaction") if item.section == "drugs" else ("reaction", "drug")
    ours = {
        (each.value(own), each.value(other), each.value("method") or WHO_UMC): each
        for each in review.items["assessments"]
        if is_ours(each)
    }
    return [each for (name, *rest), each in ours.items() if name == item.title and (into.title, *rest) in ours]


def separable(item: Item) -> list[list[ReviewedSpan]]:
    """What can be split off: each other wording with its mentions or, where all read alike, each later mention."""
    if item.section not in _NAMED:
        return []
    wordings: dict[str, list[ReviewedSpan]] = {}
    for span in item.mentions:
        wordings.setdefault(span.words.casefold(), []).append(span)
    others = [each for words, each in wordings.items() if words != item.name.casefold()]
    if len(wordings) > 1 or (others and not item.narrated):
        return others
    return [[span] for span in item.mentions[1:]]


def split(review: Review, item: Item, leaving: Sequence[ReviewedSpan]) -> Change:
    """These mentions become a row of their own. What was typed or confirmed for the row stays with the others."""
    gone, first = {span.id for span in leaving}, leaving[0]
    staying = [span for span in item.mentions if span.id not in gone]
    # Its parts were read for one row, so nobody has yet said whose they are.
    values = spans.accept_decisions(review, item.mentions) | _joined(leaving) | _joined(staying)
    for span in item.mentions:
        named_so = (span.entity.name or "").casefold() == first.words.casefold()
        entity = replace(span.entity, name=None) if span.id in gone or named_so else span.entity
        # An imported block would gather it again by its name.
        entity = replace(entity, episode=True) if span is first and not item.narrated else entity
        values[f"span/{span.id}"] = SpanDecision("accepted", entity)
        links = (link for link in review.spans.links_of(span) if link.type == "same_as")
        values |= {link.key: "rejected" for link in links if (link.head in gone) != (link.tail in gone)}
    if staying:
        earlier, later = sorted((first, staying[0]), key=lambda span: span.entity.start)
        values[ReviewedLink("same_as", later.id, earlier.id).key] = "rejected"
    values |= _left_to_the_row(review, gone, [each for each in item.ids if each not in gone])
    if item.section == "drugs":
        values |= shared_out(review, item, gone)
    return Change(Action.of("split_row", what=first.words, row=item.title), values)


def _left_to_the_row(review: Review, gone: set[str], heirs: list[str]) -> dict[str, Any]:
    """Takes the typed values, the assessments and the criteria off the mentions that leave."""

    def without_gone(ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each for each in (*ids, *heirs) if each not in gone))

    values: dict[str, Any] = {}
    for key, value in decisions_under(review.decisions, "field"):
        owner, _, name = key.partition("/")
        mention, _, dosage = owner.partition("+")
        if owner in gone:
            values[f"field/{key}"] = None
            if not any(f"field/{heir}/{name}" in review.decisions for heir in heirs):
                values[f"field/{heirs[0]}/{name}"] = value
        elif mention in gone and dosage.startswith("new"):  # a regimen that was read goes with its words
            values |= {f"field/{key}": None, f"field/{heirs[0]}+{dosage}-{mention}/{name}": value}
        elif gone.intersection(value.get("refers_to", ())):
            values[f"field/{key}"] = value | {"refers_to": without_gone(value["refers_to"])}
    for name in CRITERIA:
        held = decision_at(review.decisions, f"criterion/{name}", CriterionDecision)
        if held and gone.intersection(held.reactions):
            values[f"criterion/{name}"] = replace(held, reactions=without_gone(held.reactions))
    return values


def make_history(review: Review, item: Item) -> Change:
    """A reaction, a sign or a finding outside the case becomes medical history."""
    if item.section not in ("reactions", "history"):
        raise UserError(tr("Select a reaction, a sign or another finding that the patient had."))
    if any(item is each for each in review.items["history"]):
        raise UserError(tr("{item} is history already.", item=item.title))
    if review.is_fatal(item):
        raise UserError(
            tr("{item} has a fatal outcome, which history cannot carry. Change its outcome first.", item=item.title)
        )
    return _moved(review, item, "history", "disease", Action.of("make_history", what=item.title))


def make_reaction(review: Review, item: Item) -> Change:
    if item.narrated:
        return signs.promote(review, item.mentions[0])
    if item.section != "history":
        raise UserError(tr("Select a sign, a condition of the history or another finding that the patient had."))
    return _moved(review, item, "reactions", "ade", Action.of("make_reaction", what=item.title))


def _moved(review: Review, item: Item, section: str, kind: str, action: Action) -> Change:
    values: dict[str, Any] = {}
    why = None
    if item.narrated:
        values |= spans.accept_decisions(review, item.mentions, [span for span in item.parts if span.type == "date"])
    else:
        removal = form.remove_item(review, item)
        typed = {name: entry.value for name, entry in item.entries.items() if name in FIELD_BY_NAME[section]}
        values, why = {**removal.values, **form.add_item(review, section, typed).values}, removal.needs_reason
    if item.mentions:
        values |= spans.retype(review, item.mentions[0], kind).values
    return Change(action, values, why)


def _joined(mentions: Sequence[ReviewedSpan]) -> dict[str, Any]:
    return {ReviewedLink("same_as", span.id, mentions[0].id).key: "accepted" for span in mentions[1:]}
