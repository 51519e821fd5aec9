"""The settings' page on whom cases are sent to, and the code lists that those receivers want."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from app.case.fields import REGIONAL_FIELDS
from app.errors import UserError
from app.operations import code_lists
from app.receivers import GENERAL, RECEIVERS, Receiver
from app.settings import Account, Settings
from app.terminology.code_tables import KINDS, CodeTable
from resources.translations import tr, tr_plural
from ui.dialogs.file_choosers import choose_file
from ui.dialogs.setting_fields import editors_for, typed_values
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, combo_box, container, scroll_area
from ui.widgets.dialog import form

TITLES = {name: each.title for name, each in RECEIVERS.items()} | {GENERAL: tr("A receiver by ICH's standard alone")}
_FOREIGN = {"all": tr("All are due"), "serious": tr("Only serious ones are due"), "none": tr("None is due")}


def stored(accounts: tuple[Account, ...]) -> tuple[Account, ...]:
    """The general receiver alone is what a site has without setting any."""
    return () if accounts == (Account(GENERAL),) else accounts


class ReceiversEditor(QWidget):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        in_use = [each.receiver for each in settings.accounts]
        self.accounts = {name: _AccountEditor(each, settings, name in in_use) for name, each in RECEIVERS.items()}
        self.first = combo_box(tr("Export first to"), TITLES, in_use[0])
        self._area = scroll_area()
        self._area.setWidget(container(column(*self.accounts.values(), STRETCH, gap=10)))
        hint = tr("A case is checked against each receiver's rules, and its clock runs until all of them have it.")
        self.setLayout(
            column(PlainLabel(hint, "quiet", wrap=True), self._area, form((tr("Export first to"), self.first)))
        )
        for each in self.accounts.values():
            each.used.toggled.connect(self._keep_first_in_use)
        self.first.currentIndexChanged.connect(lambda: self.accounts[self.first.currentData()].used.setChecked(True))

    def value(self) -> tuple[Account, ...]:
        if not (accounts := [each.value() for each in self.accounts.values() if each.used.isChecked()]):
            raise UserError(tr("Tick at least one receiver."))
        return stored(tuple(sorted(accounts, key=lambda each: each.receiver != self.first.currentData())))

    def inputs(self) -> dict[str, QWidget]:
        """By the names that problems lead to."""
        found: dict[str, QWidget] = {name: each.sender_id for name, each in self.accounts.items()}
        return found | {name: editor for each in self.accounts.values() for name, editor in each.details.items()}

    def _keep_first_in_use(self) -> None:
        ticked = [name for name, each in self.accounts.items() if each.used.isChecked()]
        if ticked and self.first.currentData() not in ticked:
            self.first.setCurrentIndex(self.first.findData(ticked[0]))


class _AccountEditor(QWidget):
    def __init__(self, receiver: Receiver, settings: Settings, in_use: bool) -> None:
        super().__init__()
        self._name, account = receiver.name, settings.account(receiver.name)
        self.used = QCheckBox(TITLES[receiver.name])
        self.sender_id = QLineEdit(account.sender_id or "", placeholderText=tr("Our usual sender id"), maxLength=60)
        self.foreign = combo_box(tr("Cases from abroad"), _FOREIGN, account.foreign)
        self.testing = QCheckBox(tr("Address files to its test system, whose answer stops no clock"))
        self.own_deadlines = QCheckBox(tr("Use our own deadlines in place of its region's"))
        self.testing.setChecked(account.testing)
        self.own_deadlines.setChecked(account.own_deadlines)
        specs = (spec for spec in REGIONAL_FIELDS["account"] if spec.receiver == receiver.name)
        self.details = editors_for(specs, account.details.get)
        if receiver.channels:
            rows = ((tr("Sender id"), self.sender_id), (tr("Cases from abroad"), self.foreign))
            fields = form(*rows, *((each.spec.label, each) for each in self.details.values()))
            more = container(column(fields, self.testing, self.own_deadlines))
        else:
            more = PlainLabel(tr("Its id is under Organisation, and its deadlines are our own."), "quiet", wrap=True)
        more.setContentsMargins(24, 0, 0, 0)
        self.setLayout(column(self.used, more, gap=4))
        self.used.setChecked(in_use)
        more.setVisible(in_use)
        self.used.toggled.connect(more.setVisible)

    def value(self) -> Account:
        return Account(
            self._name,
            self.sender_id.text().strip() or None,
            self.testing.isChecked(),
            self.foreign.currentData(),
            self.own_deadlines.isChecked(),
            {name: value for name, value in typed_values(self.details).items() if value},
        )


class CodeListsEditor(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, grid = session, QGridLayout()
        self.states = {kind: PlainLabel(tone="quiet") for kind in KINDS}
        self._removes = {
            kind: button(tr("Remove"), partial(session.attempt, partial(self._remove, kind))) for kind in KINDS
        }
        for at, (kind, each) in enumerate(KINDS.items()):
            load = button(tr("Load…"), partial(choose_file, self, each.title, "*", partial(self.load, kind)))
            load.setAccessibleName(tr("Load {title}", title=each.title))
            self._removes[kind].setAccessibleName(tr("Remove {title}", title=each.title))
            for place, part in enumerate((PlainLabel(each.title), self.states[kind], load, self._removes[kind])):
                grid.addWidget(part, at, place)
        grid.setColumnStretch(1, 1)
        hint = tr(
            "These lists may not be bundled. Each is a sheet with a column of names and one of codes, and is "
            "stored at once. Without EDQM's, routes and forms leave as words. Without MFDS's, you type each "
            "drug's code."
        )
        self.setLayout(column(PlainLabel(hint, "quiet", wrap=True), grid, STRETCH))
        session.jobs.finished.connect(self._show)
        self._show()

    def load(self, kind: str, path: Path) -> None:
        session = self._session

        def done(table: CodeTable) -> None:
            session.message_posted.emit(tr("{title} are loaded.", title=KINDS[kind].title), "quiet")

        load = partial(code_lists.load, session.workspace, path, kind)
        session.attempt(lambda: session.jobs.run(tr("Loading the list"), lambda _: load(), done, session.reload))

    def _remove(self, kind: str) -> None:
        code_lists.remove(self._session.workspace, kind)
        self._session.reload()
        self._show()

    def _show(self) -> None:
        loaded = code_lists.loaded(self._session.workspace)
        for kind, label in self.states.items():
            table = loaded.get(kind)
            label.set_text(
                tr_plural(
                    "{n} code, version {version}", "{n} codes, version {version}", table.size, version=table.version
                )
                if table
                else tr("Not loaded")
            )
            self._removes[kind].setEnabled(bool(table))
