"""Approving a case, sending it back, and commenting on it."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.operations.readiness import to_settle
from app.review import approval
from app.review.state import Review
from resources.translations import tr
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel
from ui.widgets.dialog import Dialog, form
from ui.widgets.login import own_secret_label, password_field


class CommentDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, hint: str, write: Callable[[str], object]) -> None:
        super().__init__(parent, title, title)
        self._write, self.comment = write, _comment_field(self)
        self.present(PlainLabel(hint, wrap=True), self.comment, size=(480, 240))
        self.comment.setFocus()

    def submit(self) -> None:
        self._write(self.comment.toPlainText())


class ApproveDialog(Dialog):
    """Shows what the signature means, and whose it will be."""

    def __init__(self, session: ReviewSession, review: Review, write: Callable[[str, str], object]) -> None:
        super().__init__(session.window, tr("Approve {case_number}", case_number=review.case_number), tr("Approve"))
        database, self._write = session.workspace.database, write
        secret = own_secret_label(session.workspace.shared)
        self.comment, self.passphrase = _comment_field(self), password_field(secret)
        self.comment.setPlaceholderText(tr("Optional"))
        self.comment.setMaximumHeight(4 * self.fontMetrics().lineSpacing())
        rows: list[tuple[str, QWidget]] = [
            (tr("Signed by"), PlainLabel(review.status.by or "")),
            (tr("Approved by"), PlainLabel(database.reviewer)),
            (tr("Comment"), self.comment),
        ]
        if database.protected:
            rows.append((secret, self.passphrase))
        parts = [PlainLabel(approval.MEANINGS[approval.meaning_of(review)], bold=True, wrap=True)]
        if to_settle(session.left):
            parts.append(
                PlainLabel(tr("A final E2B file would leave this case out as it stands."), "warning", wrap=True)
            )
        self.present(*parts, form(*rows), size=(480, 0))
        rows[-1][1].setFocus()

    def submit(self) -> None:
        self.passphrase.selectAll()
        self._write(self.passphrase.text(), self.comment.toPlainText())


def _comment_field(dialog: Dialog) -> QPlainTextEdit:
    field = QPlainTextEdit(tabChangesFocus=True)
    field.setAccessibleName(tr("Comment"))
    for key in ("Ctrl+Return", "Ctrl+Enter"):
        QShortcut(QKeySequence(key), dialog).activated.connect(dialog.accept)
    return field
