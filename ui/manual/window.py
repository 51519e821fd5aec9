"""The manual's window: the contents or a search's results, beside the page."""

from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSplitter,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from inference.text.folding import fold_words
from resources.translations import tr, tr_context
from resources.translations.language import ENGLISH, current_language
from ui import theme
from ui.manual import pages
from ui.manual.browser import ManualBrowser
from ui.widgets.basic import STRETCH, PlainLabel, column, container, icon_button, row
from ui.widgets.empty_state import EmptyState
from ui.widgets.row_list import Index

_ADDRESS = Qt.ItemDataRole.UserRole
_MOST_RESULTS = 60


class ManualWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setWindowTitle(tr("Manual") + " – Caselight")
        self.browser = ManualBrowser()
        self.back = icon_button("chevron-left", tr_context("manual", "Back"), self.browser.backward)
        self.forward = icon_button("chevron-right", tr_context("manual", "Forward"), self.browser.forward)
        self.search = QLineEdit(placeholderText=tr("Search the manual"), clearButtonEnabled=True)
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.setFixedWidth(26 * self.fontMetrics().horizontalAdvance("M"))
        self.contents, self.results = self._list(tr("Contents")), self._list(tr("Search results"))
        self.results.setItemDelegate(_ResultPainter(self.results))
        self.nothing = EmptyState("search-x")
        self.nothing.hint.set_text(tr("Nothing matches these words."))
        self._side = QStackedWidget()
        for each in (self.contents, self.results, self.nothing):
            self._side.addWidget(each)
        self._lay_out()
        self._list_contents()
        self.browser.turned.connect(self._show_place)
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self._open_next_result)
        keys = QKeySequence.StandardKey
        for key, act in (
            (keys.Find, self._enter_search),
            (keys.Back, self.back.click),
            (keys.Forward, self.forward.click),
        ):
            QShortcut(key, self, act)

    def open(self, address: str) -> None:
        self.search.clear()
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        self.browser.go(address)
        self.browser.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.search.clear() if self.search.text() else self.close()
        elif event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            (self.results if self.results.count() else self.contents).setFocus()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        buttons = {Qt.MouseButton.BackButton: self.back, Qt.MouseButton.ForwardButton: self.forward}
        if pressed := buttons.get(event.button()):
            pressed.click()

    def _lay_out(self) -> None:
        note = PlainLabel(tr("The manual is in English."), "quiet")
        bar = row(self.back, self.forward, self.search, STRETCH, note, margin=theme.GAP)
        if current_language() == ENGLISH:
            note.hide()
        halves = QSplitter(childrenCollapsible=False, handleWidth=1)
        halves.addWidget(self._side)
        halves.addWidget(self.browser)
        halves.setStretchFactor(1, 1)
        halves.setSizes([280, 880])
        self.setLayout(box := column(theme.styled(container(bar), "bar"), halves, gap=0))
        box.setStretchFactor(halves, 1)
        theme.styled(self, "paper")
        self.resize(1160, 680)

    def _list(self, name: str) -> QListWidget:
        made = QListWidget()
        made.setAccessibleName(name)
        made.setFrameShape(QFrame.Shape.NoFrame)
        made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        made.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        made.itemClicked.connect(self._open_item)
        made.currentItemChanged.connect(self._open_item)
        return made

    def _list_contents(self) -> None:
        for part, listed in pages.contents().items():
            heading = QListWidgetItem(part, self.contents)
            heading.setFont(theme.scaled(self.font(), bold=True))
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            for page in listed:
                QListWidgetItem(pages.title(page), self.contents).setData(_ADDRESS, page)

    def _open_item(self, item: QListWidgetItem | None) -> None:
        if item and item.data(_ADDRESS):
            self.browser.go(item.data(_ADDRESS))

    def _show_place(self) -> None:
        self.back.setEnabled(bool(self.browser.earlier))
        self.forward.setEnabled(bool(self.browser.later))
        items = map(self.contents.item, range(self.contents.count()))
        self.contents.blockSignals(True)
        self.contents.setCurrentItem(next(item for item in items if item.data(_ADDRESS) == self.browser.page))
        self.contents.blockSignals(False)

    def _find(self, query: str) -> None:
        found, words = pages.search(query), fold_words(query).split()
        self.results.clear()
        for section in found[:_MOST_RESULTS]:
            lines = (section.title, section.parent, section.excerpt(query))
            QListWidgetItem("\n".join(lines), self.results).setData(_ADDRESS, section.address)
        self._side.setCurrentWidget(self.results if found else self.nothing if words else self.contents)
        self.browser.mark([word for word in words if len(word) > 1])

    def _open_next_result(self) -> None:
        if count := self.results.count():
            self.results.setCurrentRow((self.results.currentRow() + 1) % count)

    def _enter_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()


class _ResultPainter(QStyledItemDelegate):
    """A section's heading, what it is part of, and two lines of its text."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, 4 * option.fontMetrics.height() + 2 * theme.GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        heading, page, excerpt = index.data().split("\n")
        area = option.rect.adjusted(theme.GAP, theme.GAP, -theme.GAP, -theme.GAP)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.colour("chosen"))
        for words, tone, bold in ((heading, "text", True), (page, "accent", False)):
            painter.setFont(theme.scaled(option.font, bold=bold))
            painter.setPen(theme.colour(tone))
            painter.drawText(
                area, 0, painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, area.width())
            )
            area.setTop(area.top() + option.fontMetrics.height())
        painter.setPen(theme.colour("quiet"))
        painter.drawText(area, Qt.TextFlag.TextWordWrap, excerpt)
        painter.restore()


@cache
def manual_window() -> ManualWindow:
    """There is one, and it has no parent, so that it can be read beside a dialog."""
    return ManualWindow()
