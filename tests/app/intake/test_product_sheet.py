import csv
import io
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.case.model import Code
from app.errors import UserError
from app.intake import product_sheet
from app.settings import LabelledReaction, Product
from app.terminology.products import merged

HEADINGS = ["Brand name", "Active substance", "MA number", "Country", "NDC", "SmPC version", "Labelled reactions"]
ROW = ["Zorvex; Zorvex Forte", "zorvaxaban", "0042/7", "France", "0001-22", "3.1"]
REACTIONS = ("nausée", "Rash, maculo-papular")
ZORVEX = Product(
    ("Zorvex", "Zorvex Forte"), "zorvaxaban", "0042/7", "FR", "0001-22", "3.1", tuple(map(LabelledReaction, REACTIONS))
)
LAYOUTS = {
    "semicolons in a cell": [HEADINGS, [*ROW, "; ".join(REACTIONS)]],
    "lines in a cell": [HEADINGS, [*ROW, "\n".join(f"- {each}" for each in REACTIONS)]],
    "a row for each reaction": [HEADINGS, *([*ROW, each] for each in REACTIONS)],
    "the name beside the first only": [HEADINGS, [*ROW, REACTIONS[0]], [*[""] * 6, REACTIONS[1]]],
    "under a title": [["Our products"], [], [each.upper() for each in HEADINGS], [], [*ROW, "|".join(REACTIONS)]],
    "in French": [
        ["Spécialité", "DCI", "N° d'AMM", "Pays", "Code CIP", "Version du RCP", "Effets indésirables", "Titulaire AMM"],
        [*ROW, ";".join(REACTIONS), "Valmont"],
    ],
}


def known(words):
    return Code("MedDRA", "19000001", words) if words in (REACTIONS[1], "19000001") else None


def read(folder, rows, mark=",", encoding="utf-8"):
    if mark == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path := folder / "products.xlsx")
    else:
        csv.writer(text := io.StringIO(), delimiter=mark).writerows(rows)
        (path := folder / "products.csv").write_bytes(text.getvalue().encode(encoding))
    return product_sheet.read(path, "KR", known)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("saved", [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16"), ("xlsx",)])
def test_a_sheet_gives_the_same_products_however_it_was_saved(tmp_path, layout, saved):
    assert read(tmp_path, LAYOUTS[layout], *saved) == (ZORVEX,)


def test_a_korean_sheet_with_commas_between_its_reactions(tmp_path):
    rows = [
        ["제품명", "주성분", "허가번호", "개정 버전", "이상반응"],
        ["조벡스정", "조박사반", "1234", "2", "오심, 두통"],
    ]
    reactions = (LabelledReaction("오심"), LabelledReaction("두통"))
    assert read(tmp_path, rows, ",", "cp949") == (
        Product(("조벡스정",), "조박사반", "1234", "KR", None, "2", reactions),
    )


def test_a_code_beside_a_reaction_counts_only_if_the_release_has_it(tmp_path):
    rows = [["Product", "Version", "Reaction", "PT code"], ["A", "1", "x", "19000001"], ["A", "1", "y", "19000002"]]
    assert [each.code and each.code.code for each in read(tmp_path, rows)[0].reactions] == ["19000001", None]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["Term", "Code"], ["Rash", "1"]], "no products under a heading"),
        ([["Product", "Reactions"], ["A", "rash"]], "label of A needs its version"),
        ([["Product", "Country"], ["A", "Atlantis"]], "Row 2: “Atlantis” is no country"),
        ([["Product", "Substance"], ["A", "x"], ["", "y"]], "Row 3 names no product"),
        ([["Product", "Version"], ["A", "1"], ["a", "2"]], "Row 3: A is given both “1” and “2”"),
    ],
)
def test_a_sheet_that_cannot_be_right_is_refused_with_its_cause(tmp_path, rows, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, rows)


@given(st.lists(st.lists(st.sampled_from([*HEADINGS, *ROW, "", '"', "\n", ","]), max_size=8), max_size=5))
def test_any_sheet_is_read_or_refused(tmp_path_factory, rows):
    with suppress(UserError):
        assert all(each.names for each in read(tmp_path_factory.getbasetemp(), rows))


def test_a_sheet_completes_the_register_and_keeps_the_codes_that_were_chosen():
    chosen = LabelledReaction("nausée", Code("MedDRA", "19000002"))
    label, other = Product(("zorvex",), label_version="1", reactions=(chosen,)), Product(("Other",))
    assert merged([label, other], [ZORVEX])[1].reactions == (chosen, ZORVEX.reactions[1])
    assert merged([label], [Product(("Zorvex",), "zorvaxaban")]) == (
        Product(("Zorvex",), "zorvaxaban", label_version="1", reactions=(chosen,)),
    )
