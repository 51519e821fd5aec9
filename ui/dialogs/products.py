"""The register of the site's own products, and one product with its label."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QHeaderView, QLineEdit, QPlainTextEdit, QTableWidget, QTableWidgetItem, QWidget
from shiboken6 import isValid

from app.case.fields import FIELD_BY_NAME, format_value, parse_value
from app.case.model import Code
from app.operations import product_register
from app.settings import LabelledReaction, Product
from app.terminology import products as register
from resources.translations import formats, tr, tr_context
from ui.dialogs.file_choosers import choose_file
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, row, table
from ui.widgets.countries import country_words, offer_countries
from ui.widgets.dialog import Dialog, Option, PickerDialog, form

_FIELDS = {
    "substance": tr("Substance"),
    "authorisation_number": tr("Authorisation number"),
    "authorisation_country": tr("Authorised in"),
    "regional_code": tr("Regional code"),
    "label_version": tr("Label version"),
}


class ProductsEditor(QWidget):
    def __init__(self, session: ReviewSession, products: Sequence[Product]) -> None:
        super().__init__()
        self._session, self._products, self.seen = session, list(products), tuple(products)
        self.table = _rows_table(
            tr("Products"),
            [tr("Names"), tr("Substance"), tr("Authorisation"), tr_context("of a product", "Label"), tr("Reactions")],
        )
        self.table.activated.connect(lambda: self._edit())
        hint = tr(
            "A drug with one of these names gets its substance and authorisation. A reaction that its label "
            "lists is proposed as expected."
        )
        buttons = row(
            button(tr("Add…"), lambda: ProductDialog(session, self, Product(()), self.add)),
            button(tr("Edit…"), self._edit),
            button(tr("Remove"), self._remove),
            STRETCH,
            button(tr("Load a sheet…"), lambda: choose_file(self, tr("Products"), "*", self.load)),
        )
        self.setLayout(column(PlainLabel(hint, "quiet", wrap=True), self.table, buttons))
        session.jobs.finished.connect(self._follow_dictionaries)
        self._show()

    def value(self) -> tuple[Product, ...]:
        return tuple(self._products)

    def add(self, product: Product) -> None:
        self._products.append(product)
        self._show()
        self.table.selectRow(len(self._products) - 1)

    def load(self, path: Path) -> None:
        read = partial(product_register.read, self._session.coder, path)
        self._session.attempt(lambda: self._session.jobs.run(tr("Reading the products"), read, self._loaded))

    def _loaded(self, found: Sequence[Product]) -> None:
        if isValid(self):  # the settings may have been closed meanwhile
            self._products = list(register.merged(self._products, found))
            self._show()

    def _follow_dictionaries(self) -> None:
        """Loading a dictionary on the next tab codes the stored labels, which is no colleague's change."""
        stored, lexicon = self._session.workspace.settings.products, self._session.coder.opened
        if lexicon and stored != self.seen and register.as_worded(stored) == register.as_worded(self.seen):
            recoded = dict(zip(self.seen, stored, strict=True))
            self._products = [recoded.get(each) or lexicon.with_coded_labels([each])[0] for each in self._products]
            self.seen = stored
            self._show()

    def _edit(self) -> None:
        if (at := self.table.currentRow()) >= 0:
            ProductDialog(self._session, self, self._products[at], partial(self._put, at))

    def _put(self, at: int, product: Product) -> None:
        self._products[at] = product
        self._show()

    def _remove(self) -> None:
        if (at := self.table.currentRow()) >= 0:
            del self._products[at]
            self._show()

    def _show(self) -> None:
        _fill(self.table, [_summary(each) for each in self._products])


class ProductDialog(Dialog):
    def __init__(
        self, session: ReviewSession, parent: QWidget, product: Product, save: Callable[[Product], object]
    ) -> None:
        super().__init__(parent, tr("Product"), tr("OK"))
        self._session, self._save, self._reactions = session, save, list(product.reactions)
        self.names = QLineEdit("; ".join(product.names), placeholderText=tr("With ; between several"))
        self.fields = {name: QLineEdit(getattr(product, name) or "") for name in _FIELDS}
        offer_countries(country := self.fields["authorisation_country"])
        country.setText(country_words(country.text()))
        self.table = _rows_table(tr("Labelled reactions"), [tr("As the label has it"), tr("Coded as")])
        self.table.activated.connect(lambda: self._pick())
        self.typed = QPlainTextEdit(placeholderText=tr("More labelled reactions, one a line"), tabChangesFocus=True)
        self.typed.setAccessibleName(tr("More labelled reactions"))
        self.typed.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        buttons = (
            button(tr("Add these"), self._add),
            button(tr("Code…"), self._pick),
            button(tr("Remove"), self._remove),
        )
        rows = form((tr("Names"), self.names), *((_FIELDS[name], field) for name, field in self.fields.items()))
        self.present(rows, self.table, self.typed, row(buttons[0], STRETCH, *buttons[1:]), size=(640, 620))
        self._show()
        self.names.setFocus()

    def submit(self) -> None:
        self._add()
        values = {name: field.text().strip() or None for name, field in self.fields.items()}
        country = parse_value(FIELD_BY_NAME["drugs"]["authorisation_country"], values["authorisation_country"] or "")
        values["authorisation_country"] = format_value(country) or None
        product = Product(register.listed(self.names.text()), **values, reactions=tuple(self._reactions))
        register.check(product)
        self._save(product)

    def _add(self) -> None:
        known = {each.wording for each in self._reactions}
        new = tuple(LabelledReaction(each) for each in register.listed(self.typed.toPlainText()) if each not in known)
        product, lexicon = Product((), reactions=new), self._session.coder.opened
        self._reactions += (lexicon.with_coded_labels([product])[0] if lexicon else product).reactions
        self.typed.clear()
        self._show()

    def _pick(self) -> None:
        at, coder = self.table.currentRow(), self._session.coder

        def search(words: str) -> list[Option]:
            codes = coder.candidates("reaction", words) if coder.ready("reaction") else []
            return [(format_value(code) or tr("No code"), partial(self._code, at, code)) for code in (*codes, None)]

        if at >= 0:
            PickerDialog(self, tr_context("verb", "Code"), search, self._reactions[at].wording)

    def _code(self, at: int, code: Code | None) -> None:
        self._reactions[at] = replace(self._reactions[at], code=code)
        self._show()

    def _remove(self) -> None:
        if (at := self.table.currentRow()) >= 0:
            del self._reactions[at]
            self._show()

    def _show(self) -> None:
        _fill(self.table, [(each.wording, format_value(each.code)) for each in self._reactions])


def _summary(product: Product) -> tuple[str, ...]:
    coded = sum(bool(each.code) for each in product.reactions)
    share = tr("{coded} of {total} coded", coded=formats.number(coded), total=formats.number(len(product.reactions)))
    return (
        "; ".join(product.names),
        product.substance or "",
        " ".join(filter(None, (product.authorisation_country, product.authorisation_number))),
        product.label_version or "",
        share if product.reactions else "",
    )


def _rows_table(name: str, headers: Sequence[str]) -> QTableWidget:
    made = table(name, headers)
    made.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    made.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    made.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    return made


def _fill(into: QTableWidget, rows: Sequence[Sequence[str]]) -> None:
    into.setRowCount(len(rows))
    for at, cells in enumerate(rows):
        for place, words in enumerate(cells):
            into.setItem(at, place, QTableWidgetItem(words))
