"""What an open window does by the clock: it backs its workspace up, and notices other reviewers' work."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from app.errors import UserError
from app.operations import back_up
from app.store import change_token
from app.store.local.backups import Backup
from resources.translations import tr
from ui.error_display import show_error
from ui.jobs import BackgroundTask
from ui.session import ReviewSession


class ChangePoller(QObject):
    stored = Signal()  # something other than this session's own edits
    unanalysed = Signal()

    def __init__(self, session: ReviewSession, backs_up: bool) -> None:
        super().__init__(session)
        self._session, self._away = session, False
        session.edited.connect(self._edited)
        self._token, self._behind = change_token.current_token(session.workspace), False
        self.others = BackgroundTask(
            self, lambda _: change_token.current_token(session.workspace), self._on_token, self._unreachable, every=3
        )
        back_up_if_due = partial(back_up.run_if_due, session.workspace)
        self.backups = BackgroundTask(
            self, lambda tell: backs_up and back_up_if_due(progress=tell), self._backed_up, self._not_backed_up, 300
        )
        self._warned = ""

    def stop(self) -> None:
        self.others.stop()
        self.backups.stop()

    def warn_again(self) -> None:
        self._warned = ""

    def _edited(self) -> None:
        self._token = self._token._replace(entries=self._token.entries + 1)

    def _on_token(self, token: change_token.ChangeToken) -> None:
        if self._away:
            self._session.message_posted.emit(tr("The workspace can be reached again"), "quiet")
        if token != self._token or self._away:
            self._away = False
            self.stored.emit()
        if token.unanalysed:
            self.unanalysed.emit()
        self._token, self._behind = token, self._behind or token != self._token
        if self._behind and not self._session.busy():
            self._behind = False
            self._session.attempt(self._catch_up)

    def _catch_up(self) -> None:
        if (seen := self._session.review) and self._session.workspace.review(seen.number) != seen:
            self._session.reload()

    def _unreachable(self, error: BaseException) -> None:
        if not isinstance(error, UserError):
            raise error
        self._away = True
        self._session.message_posted.emit(str(error), "danger")

    def _backed_up(self, backup: Backup | None) -> None:
        if backup and (astray := back_up.location_warning(self._session.workspace, backup)):
            self._not_backed_up(UserError(astray))

    def _not_backed_up(self, error: BaseException) -> None:
        if str(error) != self._warned:
            self._warned = str(error)
            show_error(self._session.window, error)
