"""MedDRA as a tree, from the organ classes down, and by standardised query."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from app.case.model import Code
from app.errors import UserError
from app.terminology.dictionary import Query
from app.terminology.hierarchy import Meddra, Node
from resources.translations import tr, tr_context
from ui.widgets.dialog import Dialog

_THING = Qt.ItemDataRole.UserRole
_QUERIES = "queries"


class TermBrowser(Dialog):
    def __init__(self, parent: QWidget, meddra: Meddra, code: str | None, chosen: Callable[[Code], object]) -> None:
        super().__init__(parent, f"MedDRA {meddra.version}", tr("Choose"))
        self._meddra, self._chosen = meddra, chosen
        # Qt would hand a named tuple back as a plain one, so rows hold places in this list.
        self._things: list[Node | Query | str] = []
        self.tree = QTreeWidget()
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName(tr("Terms"))
        self.tree.setHeaderLabels([tr("Term"), tr("Level"), tr_context("noun", "Code")])
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.itemExpanded.connect(self._fill)
        self.tree.itemDoubleClicked.connect(self._choose_lowest)
        self._add_nodes(root := self.tree.invisibleRootItem(), meddra.children())
        if meddra.queries:
            self._add(root, _QUERIES, tr("Standardised queries"), "", "")
        self.present(self.tree, size=(760, 560))
        self._open_at(code)
        self.tree.setFocus()

    def submit(self) -> None:
        node = self._thing(row) if (row := self.tree.currentItem()) else None
        if not (isinstance(node, Node) and (code := self._meddra.current(node.code))):
            raise UserError(tr("Choose a preferred or a lowest-level term."))
        self._chosen(code)

    def _choose_lowest(self, row: QTreeWidgetItem) -> None:
        if isinstance(node := self._thing(row), Node) and node.level == "LLT":
            self.accept()

    def _open_at(self, code: str | None) -> None:
        row = self.tree.invisibleRootItem()
        for lineage in self._meddra.lineages(code)[:1]:
            for wanted in (*(node.code for node in reversed(lineage)), code):
                row.setExpanded(True)
                children = (row.child(at) for at in range(row.childCount()))
                row = next((child for child in children if child and child.text(2) == wanted), row)
            self.tree.setCurrentItem(row)
            self.tree.scrollToItem(row, QTreeWidget.ScrollHint.PositionAtCenter)

    def _fill(self, row: QTreeWidgetItem) -> None:
        if row.childCount():
            return
        thing, queries = self._thing(row), self._meddra.queries
        if isinstance(thing, Node):
            self._add_nodes(row, self._meddra.children(thing))
        elif isinstance(thing, Query):
            self._add_queries(row, (queries[code] for code in thing.children if code in queries))
            for scope, codes in ((tr("PT, narrow"), thing.narrow), (tr("PT, broad"), thing.broad)):
                terms = filter(None, map(self._meddra.current, codes))
                self._add_nodes(row, sorted(Node("PT", each.code or "", each.term or "") for each in terms), scope)
        else:
            children = {code for query in queries.values() for code in query.children}
            self._add_queries(row, (query for query in queries.values() if query.code not in children))

    def _add_nodes(self, parent: QTreeWidgetItem, nodes: Iterable[Node], level: str = "") -> None:
        for node in nodes:
            self._add(parent, node, node.name, level or node.level, node.code)

    def _add_queries(self, parent: QTreeWidgetItem, queries: Iterable[Query]) -> None:
        for query in sorted(queries, key=lambda each: each.name):
            self._add(parent, query, query.name, "SMQ", query.code)

    def _add(self, parent: QTreeWidgetItem, thing: Node | Query | str, name: str, level: str, code: str) -> None:
        row = QTreeWidgetItem(parent, [name, level, code])
        row.setData(0, _THING, len(self._things))
        self._things.append(thing)
        if level != "LLT":
            row.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)

    def _thing(self, row: QTreeWidgetItem) -> Node | Query | str:
        return self._things[int(row.data(0, _THING))]
