"""The second person's commands on the open case."""

from collections.abc import Callable

from app.operations import reviewers
from resources.translations import tr
from ui.commands.actions import Command, Scope
from ui.dialogs.approval import ApproveDialog, CommentDialog
from ui.session import ReviewSession


class ApprovalCommands:
    def __init__(self, session: ReviewSession, advance: Callable[[], None]) -> None:
        self._session, self._advance, case = session, advance, Scope.CASE
        self.menu = (
            Command("approve", tr("Approve…"), self.approve, "Ctrl+Shift+Return Ctrl+Shift+Enter", case, apart=True),
            Command("send_back", tr("Send back…"), self.send_back, "Ctrl+Shift+B", case),
            Command("comment", tr("Add a comment…"), self.comment, "", case),
        )

    def approve(self) -> None:
        session, workspace, seen = self._session, self._session.workspace, self._session.current
        reviewers.require_approver(workspace, seen)

        def write(passphrase: str, comment: str) -> None:
            session.record(lambda: workspace.approve(seen, passphrase, comment), tr("Approved"), self._advance)

        ApproveDialog(session, seen, write)

    def send_back(self) -> None:
        session, workspace, seen = self._session, self._session.workspace, self._session.current
        reviewers.require_approver(workspace, seen)

        def write(comment: str) -> None:
            session.record(lambda: workspace.send_back(seen, comment), tr("Sent back"), self._advance)

        CommentDialog(
            session.window, tr("Send back"), tr("Tell {name} what is to be put right.", name=seen.status.by), write
        )

    def comment(self) -> None:
        session, seen = self._session, self._session.current

        def write(comment: str) -> None:
            session.record(lambda: session.workspace.comment(session.current, comment), tr("Comment"), show)

        def show() -> None:
            session.tab_wanted.emit("sign_off")

        hint = tr(
            "A comment stays with {case_number} under your name. It is not sent to the receiver.",
            case_number=seen.case_number,
        )
        CommentDialog(session.window, tr("Add the comment"), hint, write)
