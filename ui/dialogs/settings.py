"""The workspace's settings, and the short form of them that a new workspace asks for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QPlainTextEdit, QWidget

from app.assessment import PROFILES
from app.case import numbering
from app.case.fields import CONTACT_FIELDS, FIELDS, REPORT_TYPES, Field, display_name
from app.errors import UserError
from app.operations import watch_folder
from app.receivers import GENERAL, RECEIVERS
from app.settings import SENDER_TYPES, Contact, Profile, Settings
from resources.translations import tr, tr_context
from ui.dialogs.dictionaries import DictionariesEditor
from ui.dialogs.file_choosers import choose_file, choose_folder, path_field
from ui.dialogs.import_options import DATE_ORDERS
from ui.dialogs.language import LanguageField
from ui.dialogs.products import ProductsEditor
from ui.dialogs.receivers import CodeListsEditor, ReceiversEditor
from ui.dialogs.setting_fields import editors_for, typed_values
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, column, combo_box, container
from ui.widgets.dialog import Dialog, form
from ui.widgets.no_wheel import SpinBox, Tabs

_SITE = (
    Field("organisation", "Organisation"),
    Field("country", "Country", "country"),
    Field("sender_type", "Kind of sender", "choice", SENDER_TYPES),
    Field("report_type", "Usual report type", "choice", REPORT_TYPES),
    Field("sender_id", "Sender id"),
    Field("receiver_id", "Receiver id"),
)
_DAYS = {
    "fatal_unexpected": tr("Fatal or life-threatening, unexpected"),
    "serious_unexpected": tr("Serious and unexpected"),
    "serious_expected": tr("Serious and expected"),
    "non_serious": tr("Not serious"),
}
_DEVICES = {"auto": tr("The GPU where one works"), "cpu": tr("The CPU"), "gpu": tr("The GPU, or fail")}


class SettingsDialog(Dialog):
    def __init__(self, session: ReviewSession, save: Callable[[Settings, Settings], None], first: bool = False) -> None:
        """`save` takes the new settings, and those that they were made from."""
        super().__init__(
            session.window,
            tr("Welcome to Caselight") if first else tr("Settings"),
            tr("Save"),
            tr("Later") if first else tr("Cancel"),
        )
        self._old, self._save = (old := session.workspace.settings), save
        self.site = editors_for(_SITE, partial(getattr, old))
        self.reporter = editors_for(FIELDS["reporter"], partial(getattr, old.reporter))
        self.contact = editors_for(CONTACT_FIELDS, partial(getattr, old.contact))
        self.recipients = ReceiversEditor(old)
        self.region = combo_box(tr("Region"), {name: display_name(name) for name in PROFILES}, old.profile.name)
        self.order, self.device = (
            combo_box(tr("Dates"), DATE_ORDERS, old.date_order),
            combo_box(tr("Device"), _DEVICES, old.device),
        )
        self.days = {name: SpinBox(minimum=0, maximum=365, suffix=" " + tr_context("unit", "days")) for name in _DAYS}
        self.quarterly = QCheckBox(tr("A case for the periodic report is due a month after its quarter ends"))
        self._show_profile(old.profile)
        self.region.currentIndexChanged.connect(lambda: self._show_profile(PROFILES[self.region.currentData()]))
        self.schema = QLineEdit(old.schema or "", placeholderText=tr_context("file or folder", "None"))
        self._workspace = session.workspace
        self.watched = QLineEdit(old.watched_folder or "", placeholderText=tr_context("file or folder", "None"))
        self.watched.setAccessibleName(tr("Watched folder"))
        self.events = QPlainTextEdit("\n".join(old.important_events), tabChangesFocus=True)
        self.events.setAccessibleName(tr("Important events"))
        self.products = ProductsEditor(session, old.products)
        site = form(
            *((e.spec.label, e) for e in self.site.values()),
            (tr("Region"), self.region),
            (tr("04/05/23 is"), self.order),
        )
        self.numbers, self.language = QLineEdit(old.case_numbers), LanguageField()
        self.numbers.setToolTip(tr("For new cases. {YYYY} or {YY} is the year, and the run of # is the count."))
        site.addRow(tr("Case numbers"), self.numbers)
        self.numbers.setAccessibleName(tr("Case numbers"))
        if first:
            self.recipients.first.currentIndexChanged.connect(self._use_only_first)
            site.insertRow(len(self.site) - 1, tr("We send to"), self.recipients.first)
            hint = tr("Only a final E2B export needs the ids. All of this can be changed later, in the settings.")
            self.present(PlainLabel(hint, "quiet", wrap=True), site, size=(520, 0))
            self.setTabOrder(self.site["sender_id"].input, self.recipients.first)
            return
        schema = path_field(
            self.schema, lambda chosen: choose_file(self, tr("ICH schema"), "MCCI_IN200100UV01.xsd (*.xsd)", chosen)
        )
        watched = path_field(self.watched, lambda chosen: choose_folder(self, tr("Watched folder"), chosen))
        pages: dict[str, tuple[QWidget | QLayout | None, ...]] = {
            tr("Organisation"): (site, STRETCH, form((tr("My language"), self.language))),
            tr("Contact"): (
                _hint(tr("Who answers for what you send. FDA needs it all. The EU gets the department and e-mail.")),
                form(*((e.spec.label, e) for e in self.contact.values())),
                STRETCH,
            ),
            tr("Receivers"): (self.recipients,),
            tr("Reporter"): (
                _hint(tr("Filled into each new case that you type in, and proposed where a report names no reporter.")),
                form(*((e.spec.label, e) for e in self.reporter.values())),
                STRETCH,
            ),
            tr("Deadlines"): (
                _hint(tr("Our own deadlines, in calendar days from day zero. The region sets them first.")),
                form(*((_DAYS[n], box) for n, box in self.days.items())),
                self.quarterly,
                STRETCH,
            ),
            tr("Products"): (self.products,),
            tr("Important events"): (
                _hint(tr("Your own, one a line, beside the bundled list. A report that names one is read first.")),
                self.events,
            ),
            tr("Dictionaries"): (DictionariesEditor(session),),
            tr("Code lists"): (CodeListsEditor(session),),
            tr_context("noun", "Import"): (
                form((tr("Watched folder"), watched)),
                _hint(
                    tr(
                        "What is in this folder, and what lands there, is imported while the window is open on this "
                        "computer. The files are left as they are. Their day zero stays unknown until you enter it."
                    )
                ),
                STRETCH,
            ),
            tr("Models"): (
                form((tr("Device"), self.device), (tr("ICH schema"), schema)),
                _hint(tr("With the schema, each E2B(R3) export is checked against it too.")),
                _hint(
                    tr("The model pack is {name}. Change it in the Workspace menu.", name=old.pack)
                    if old.pack
                    else tr("The model pack is the bundled one. Change it in the Workspace menu.")
                ),
                STRETCH,
            ),
        }
        self.tabs = Tabs()
        self.tabs.setUsesScrollButtons(False)
        for title, parts in pages.items():
            self.tabs.addTab(container(column(*parts, margin=12)), title)
        self.present(self.tabs, size=(980, 560))

    def reveal(self, name: str) -> None:
        """Goes to the field that a problem names."""
        if wanted := (self.recipients.inputs() | self.contact | self.site).get(name):
            pages = (self.tabs.widget(at) for at in range(self.tabs.count()))
            self.tabs.setCurrentIndex(next((at for at, e in enumerate(pages) if e and e.isAncestorOf(wanted)), 0))
            wanted.setFocus()

    def _use_only_first(self) -> None:
        chosen = self.recipients.first.currentData()
        for name, each in sorted(self.recipients.accounts.items(), key=lambda pair: pair[0] != chosen):
            each.used.setChecked(name == chosen)
        for field in (self.site["receiver_id"], self.region):  # a regulator has its own
            field.setEnabled(chosen == GENERAL)
        self.region.setCurrentIndex(self.region.findData(RECEIVERS[chosen].deadlines or self._old.profile.name))

    def submit(self) -> None:
        schema = self.schema.text().strip() or None
        if schema and not Path(schema).is_file():
            raise UserError(tr("There is no file {file}.", file=schema))
        if (watched := self.watched.text().strip() or None) and watched != self._old.watched_folder:
            watch_folder.check_folder(self._workspace, Path(watched))
        numbering.check(self.numbers.text())
        days = {name: box.value() or None for name, box in self.days.items()}
        self._save(
            replace(
                self._old,
                **typed_values(self.site),
                reporter=replace(self._old.reporter, **typed_values(self.reporter)),
                contact=Contact(**typed_values(self.contact)),
                receivers=self.recipients.value(),
                profile=Profile(self.region.currentData(), **days, quarterly=self.quarterly.isChecked()),
                date_order=self.order.currentData(),
                important_events=tuple(filter(None, map(str.strip, self.events.toPlainText().splitlines()))),
                products=self.products.value(),
                device=self.device.currentData(),
                schema=schema,
                watched_folder=watched,
                case_numbers=self.numbers.text().strip(),
            ),
            replace(self._old, products=self.products.seen),
        )
        self.language.store()

    def _show_profile(self, profile: Profile) -> None:
        self.quarterly.setChecked(profile.quarterly)
        for name, box in self.days.items():
            box.setSpecialValueText(tr("Periodic report"))
            box.setValue(getattr(profile, name) or 0)


def _hint(words: str) -> PlainLabel:
    return PlainLabel(words, "quiet", wrap=True)
