"""Deciding seriousness."""

from collections.abc import Mapping, Sequence
from typing import Any

from app.case.fields import display_name
from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Change, CriterionDecision
from app.review.items import Item
from app.review.state import Review
from app.review.verbs.spans import accept_decisions
from resources.translations import tr
from resources.translations.formats import listed


def decide(review: Review, choices: Mapping[str, Sequence[Item] | None]) -> Change:
    """Each criterion with the reactions that it holds for, or None where it does not apply."""
    values: dict[str, Any] = {}
    for name, reactions in choices.items():
        if reactions is not None and not reactions and name != "death":
            raise UserError(tr("Pick the reaction that {criterion} holds for.", criterion=display_name(name)))
        ids = tuple(each for item in reactions or () for each in item.ids)
        overrules = reactions is None and review.criteria[name].proposed
        values[f"criterion/{name}"] = CriterionDecision(reactions is not None, ids, len(review.versions), overrules)
    # A reaction that is called serious is in the case.
    named = [span for reactions in choices.values() for item in reactions or () for span in item.mentions]
    if held := tuple(name for name, reactions in choices.items() if reactions is not None):
        action = Action.of("confirm", criteria=held)
    else:
        action = Action.of("rule_out", criteria=tuple(choices) if len(choices) == 1 else "seriousness")
    return Change(action, values | accept_decisions(review, named), _lowering(review, choices))


def toggle(review: Review, name: str, reaction: Item) -> Change:
    """Puts a criterion on one reaction, or takes it off. That one was not fatal does not say that nobody died."""
    held = review.criteria[name].reactions
    others = [item for item in held if item is not reaction]
    if len(others) == len(held):
        return decide(review, {name: [*held, reaction]})
    return decide(review, {name: others if others or name == "death" else None})


def proposal(review: Review) -> dict[str, Sequence[Item] | None]:
    return {name: criterion.reactions if criterion.applies else None for name, criterion in review.criteria.items()}


def placeable(review: Review, name: str) -> list[Item]:
    """The reactions that a criterion goes to when it is placed on all."""
    # Placing accepts a suggestion, so that is never done wholesale beside reactions that are in the case.
    reactions = [item for item in review.items["reactions"] if item.in_case] or review.items["reactions"]
    return [item for item in reactions if name != "death" or item.value("outcome") in (None, "fatal")]


def confirm(review: Review) -> Change:
    """Confirms all six as they are proposed."""
    if unplaced := [display_name(name) for name, criterion in review.criteria.items() if criterion.unplaced]:
        raise UserError(tr("Pick the reactions for {criteria} first.", criteria=listed(unplaced)))
    return decide(review, proposal(review))


def _lowering(review: Review, choices: Mapping[str, Sequence[Item] | None]) -> str | None:
    before, after = review.criteria, proposal(review) | dict(choices)
    dropped = [
        name for name in choices if choices[name] is None and not (before[name].confirmed and not before[name].applies)
    ]
    if lowered := [display_name(name) for name in dropped if before[name].reported]:
        return tr("The source reported {criteria}. Why does it not apply?", criteria=listed(lowered))
    if dropped and review.imported.report.serious and all(reactions is None for reactions in after.values()):
        return tr("The source reported this case as serious. Why is it not?")
    return None
