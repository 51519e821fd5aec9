"""Commands for the open case's assessment, narrative and letters."""

from functools import partial

from app.review.causality_matrix import Matrix
from app.review.verbs.causality import take_proposals
from resources.translations import tr
from ui.commands.actions import Command, Scope
from ui.session import ReviewSession


def assessment_commands(session: ReviewSession) -> tuple[Command, ...]:
    def assess_all() -> None:
        session.tab_wanted.emit("assessment")
        review = session.current
        session.do(take_proposals(review, Matrix(review).open_cells(), session.workspace.reviewer))

    def show(tab: str) -> partial[None]:
        return partial(session.focus_wanted.emit, tab)

    case = Scope.CASE
    return (
        Command("assess", tr("Assess causality"), show("assessment"), "Ctrl+Shift+T", case, apart=True),
        Command(
            "assess_all", tr("Take every proposed assessment"), assess_all, "Ctrl+T", case, tr("Take all"), icon="check"
        ),
        Command("case_narrative", tr("Edit the case narrative"), show("narrative"), "Ctrl+Shift+N", case),
        Command("letter", tr("Write a follow-up letter"), show("letters"), "Ctrl+Shift+L", case, icon="mail"),
    )
