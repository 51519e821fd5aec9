"""The Original tab: the case's files, and the chosen one as it came."""

from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtCore import QLocale, QRectF, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView, QPlainTextEdit, QStackedWidget, QTableWidget, QTableWidgetItem

from app.case import originals, scans
from app.errors import UserError
from app.intake.viewing import view
from app.io.atomic_files import portable_name
from app.io.pages import Pages
from app.operations import case_files
from app.operations.case_files import CaseFile
from app.review import attachments
from app.review.state import Review
from app.store.workspace import Workspace
from resources.translations import tr, tr_context, tr_stored
from resources.translations.formats import number, percent
from ui import theme
from ui.dialogs.file_choosers import choose_target
from ui.error_display import show_error
from ui.jobs import JobRunner
from ui.panels.case_page import CasePage
from ui.panels.page_view import PageView
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, column, container, icon_button, row, table, tool_button
from ui.widgets.dialog import QuestionDialog

_KINDS = {"original": tr("Original"), "embedded": tr("Came in E2B"), "attached": tr("Attached")}
_ROWS_IN_SIGHT = 4
_NONE_KEPT = tr("No original was kept, since this case was imported by an earlier release. You can attach it.")
_TYPED = tr("This case was typed in, so it has no original.")


class OriginalsPage(CasePage):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self.files = session, list[CaseFile]()
        self._number = 0
        self._shown: CaseFile | None = None
        self.jobs = JobRunner(self, partial(show_error, self))
        self.list = table(tr("Files of the case"), (tr("File"), tr("Kind"), tr("Size")))
        self.list.horizontalHeader().hide()
        self.list.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.horizontalHeader().setMinimumSectionSize(5 * self.fontMetrics().height())
        self.list.setShowGrid(False)
        self.list.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.list.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.list.currentCellChanged.connect(self._chosen)
        self.lacking = PlainLabel(tone="quiet", wrap=True)
        self.send = QCheckBox(tr("Send in E2B"))
        self.send.clicked.connect(lambda: session.attempt(self._toggle_sending))
        self.save = icon_button("download", tr("Save a copy"), self._save)
        self.remove = icon_button("trash-2", tr("Remove this attached file"), partial(session.attempt, self._remove))
        self.pages, self.text = PageView(tr("Pages of the file")), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(tr("Text of the file"))
        self.text.document().setDocumentMargin(theme.GAP)
        self.notice = PlainLabel(tone="quiet", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice.setMargin(theme.WIDE)
        self._views = QStackedWidget()
        for each in (self.notice, self.pages, self.text):
            self._views.addWidget(each)
        self.place = PlainLabel(tone="quiet", size=theme.SMALL)
        self.pages.moved.connect(self._show_place)
        self._page_tools = container(
            row(
                self.place,
                icon_button("zoom-out", tr("Zoom out"), partial(self.pages.step_zoom, -1)),
                icon_button("zoom-in", tr("Zoom in"), partial(self.pages.step_zoom, 1)),
                icon_button("rotate-cw", tr("Turn the pages"), self.pages.turn),
                gap=2,
            )
        )
        attach = tool_button(session.actions["attach"], flat=True)
        attach.setIcon(theme.icon("paperclip"))
        attach.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools = row(attach, self.save, self.remove, self.send, STRETCH, self._page_tools, gap=theme.GAP)
        self.setLayout(box := column(self.lacking, self.list, tools, self._views, margin=theme.GAP))
        box.setStretchFactor(self._views, 1)
        self.setFocusProxy(self.list)
        session.selected.connect(self._follow_selection)

    @property
    def file(self) -> CaseFile | None:
        return self.files[at] if 0 <= (at := self.list.currentRow()) < len(self.files) else None

    def refresh(self) -> None:
        review = self._session.current
        before, chosen = (self.files, self.file) if review.number == self._number else ([], None)
        self.files, self._number = case_files.files_of(self._session.workspace, review), review.number
        chosen = next((each for each in self.files if each not in before), chosen)
        if not before and (pages := scans.unread(review.imported.scans) or review.imported.scans):
            chosen = next((each for each in self.files if each.digest == pages[0].file), chosen)
        sent = attachments.chosen(review)
        self.list.blockSignals(True)
        self.list.setRowCount(len(self.files))
        for at, each in enumerate(self.files):
            name = tr_stored(each.name)
            if each.digest in sent:
                name = tr("{file}, sent as “{title}”", file=name, title=sent[each.digest].name)
            size = QLocale().formattedDataSize(each.size, 0, QLocale.DataSizeFormat.DataSizeSIFormat)
            self.list.setItem(at, 0, QTableWidgetItem(theme.icon(_icon(each, each.digest in sent)), name))
            for place, words in enumerate((tr("Follow-up") if each.follow_up else _KINDS[each.kind], size), 1):
                self.list.setItem(at, place, QTableWidgetItem(words))
        self.list.setCurrentCell(self.files.index(chosen) if chosen in self.files else 0, 0)
        self.list.blockSignals(False)
        rows = min(len(self.files), _ROWS_IN_SIGHT)
        self.list.setFixedHeight(rows * self.list.verticalHeader().defaultSectionSize() + 2 * self.list.frameWidth())
        self.list.setVisible(bool(self.files))
        self.lacking.set_text(_TYPED if review.imported.source.startswith("entered") else _NONE_KEPT)
        self.lacking.setVisible(not any(each.kind == "original" and not each.follow_up for each in self.files))
        self._chosen()
        if not before:
            self._follow_selection()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_selection()
        self._load()

    def hideEvent(self, event: QHideEvent) -> None:
        self.jobs.stop()

    def _places(self) -> list[scans.Place]:
        """Where the selected words stand on a scanned page."""
        review, span = self._session.review, self._session.span
        if not (review and review.number == self._number and self.isVisible()):
            return []
        ranges = self._session.highlighted or ([(span.entity.start, span.entity.end)] if span else [])
        return [place for each in ranges if (place := review.scanned.place_of(review.text.text, *each))]

    def _follow_selection(self) -> None:
        digests = [each.digest for each in self.files]
        if (places := self._places()) and places[0].page.file in digests:
            self.list.setCurrentCell(digests.index(places[0].page.file), 0)
        self._light(places)

    def _light(self, places: list[scans.Place]) -> None:
        places = [each for each in places if self._shown and each.page.file == self._shown.digest]
        words = (word for each in places if each.page is places[0].page for word in each.words)
        corners = ((each / scans.GRID for each in (w.left, w.top, w.right - w.left, w.bottom - w.top)) for w in words)
        self.pages.light(places[0].page.page if places else 0, [QRectF(*each) for each in corners])

    def _chosen(self) -> None:
        file = self.file
        embedded = bool(file and file.kind == "embedded")
        self.send.setChecked(embedded or bool(file and file.digest in attachments.chosen(self._session.current)))
        self.send.setEnabled(bool(file) and not embedded)
        self.save.setEnabled(bool(file))
        self.remove.setEnabled(bool(file and file.kind == "attached"))
        if file != self._shown or not file:
            self._present(None, "")
            self._load()

    def _load(self) -> None:
        """One file at a time. If another is chosen meanwhile, that is loaded next."""
        review, file, workspace = self._session.review, self.file, self._session.workspace
        if not (review and review.number == self._number and self.isVisible()):
            return
        if file and file != self._shown and not self.jobs.job:
            self.jobs.run(tr("Opening"), lambda _: _view(workspace, review, file), partial(self._loaded, file))

    def _loaded(self, file: CaseFile, shown: Pages | str | UserError) -> None:
        if file == self.file:
            self._present(file, shown)
        self._load()

    def _present(self, file: CaseFile | None, shown: Pages | str | UserError) -> None:
        pages = None if isinstance(shown, str | UserError) else shown
        self._shown = file
        scanned = self._session.review.imported.scans if self._session.review else ()
        self.pages.show_pages(pages, {each.page: each.turns for each in scanned if file and each.file == file.digest})
        self.text.setPlainText(shown if isinstance(shown, str) else "")
        self.notice.set_text(str(shown) if isinstance(shown, UserError) else "")
        self._views.setCurrentWidget(self.pages if pages else self.text if self.text.toPlainText() else self.notice)
        self._page_tools.setVisible(bool(pages))
        self._light(self._places())

    def _show_place(self) -> None:
        page = tr("Page {page} of {count}", page=number(self.pages.page + 1), count=number(self.pages.count))
        self.place.set_text(f"{page} · {percent(self.pages.zoom)} ")

    def _toggle_sending(self) -> None:
        session, review, file = self._session, self._session.current, self.file
        self._chosen()  # the box shows what is stored, until the change is
        assert file

        def send(title: str) -> None:
            session.do(attachments.send(review, file.digest, attachments.FileEntry(title, file.media_type, file.size)))

        if file.digest in attachments.chosen(review):
            session.do(attachments.hold_back(review, file.digest))
        else:
            question = tr("The receiver gets the whole file under this title, with any names that are in it.")
            QuestionDialog(
                session.window,
                tr("Send in E2B"),
                question,
                {tr_context("of a document", "Title"): PurePosixPath(file.name).stem},
                send,
            )

    def _remove(self) -> None:
        assert self.file
        self._session.do(attachments.detach(self._session.current, self.file.digest))

    def _save(self) -> None:
        session, review, file = self._session, self._session.current, self.file
        assert file

        def save(target: Path) -> None:
            said = partial(session.message_posted.emit, tr("Saved a copy as {target}", target=target), "quiet")
            work = partial(case_files.save_as, session.workspace, review, file, target)
            session.attempt(lambda: session.jobs.run(tr("Saving"), lambda _: work(), lambda _: said()))

        choose_target(session.window, Path(portable_name(originals.with_suffix(file.name, file.media_type))), save)


def _view(workspace: Workspace, review: Review, file: CaseFile) -> Pages | str | UserError:
    try:
        return view(file.media_type, case_files.content(workspace, review, file))
    except UserError as error:
        return error


def _icon(file: CaseFile, sent: bool) -> str:
    if sent:
        return "send"
    return (
        "image"
        if file.media_type.startswith("image/")
        else "mail"
        if file.media_type == originals.MAIL
        else "file-text"
    )
