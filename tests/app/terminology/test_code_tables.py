"""The receivers' code lists, as people save them."""

import pytest

from app.errors import UserError
from app.terminology import code_tables

PRODUCTS = (
    "품목기준코드,제품명,업체명,주성분,주성분코드\n"
    "201900001,발목스정5밀리그램(발목세틴),발몽,발목세틴,M000001\n"
    "201900002,쌍둥이정(가),갑,가,M000002\n"
    "201900003,쌍둥이정(나),을,나,M000003\n"
)


def table(tmp_path, text, kind, encoding="utf-8", version=None):
    (path := tmp_path / "list.csv").write_bytes(text.encode(encoding))
    return code_tables.read(path, kind, version)


@pytest.mark.parametrize(
    "text",
    [
        "code\tterm\nROA-20000001\tOral use\nROA-20000002\tOcular use\n",
        "Our export;\n\nTERM;CODE\nORAL USE;20000001\n;\nOcular use;20000002\n",
        "Class,Code,Term,Definition\nPDF,10000001,Oral use,x\nROA,20000001,Oral use,y\nROA,20000002,Ocular use,z\n",
    ],
)
def test_routes_are_found_by_our_words(tmp_path, text):
    routes = table(tmp_path, text, "edqm_routes")
    assert [routes.find(each).code for each in ("oral", "ophthalmic")] == ["ROA-20000001", "ROA-20000002"]
    assert routes.find("or") is None


def test_only_a_products_form_counts_and_the_version_is_the_sheets(tmp_path):
    text = "Code,Term,Version\nBDF-0001,Tablet,3\nPDF-10000001,Tablet,3\nBDF-0002,Capsule,3\n"
    forms = table(tmp_path, text, "edqm_forms")
    assert (forms.find("tablets").code, forms.find("capsule"), forms.version) == ("PDF-10000001", None, "3")
    assert table(tmp_path, text, "edqm_forms", version="4").version == "4"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949"])
def test_a_substance_or_a_shared_name_is_no_product(tmp_path, encoding):
    products, substances = (table(tmp_path, PRODUCTS, kind, encoding) for kind in ("mfds_products", "mfds_substances"))
    assert products.find("발목스정 5밀리그램").code == "201900001" and products.find("쌍둥이정(나)").code == "201900003"
    assert products.find("발목세틴") is products.find("쌍둥이정") is substances.find("발목스정5밀리그램") is None
    assert substances.find("발목세틴").code == "M000001"


@pytest.mark.parametrize("text", ["", "Term\nOral use\n", "Code,Term\nPDF-10000001,Tablet\n"])
def test_a_sheet_of_something_else_is_refused_by_name(tmp_path, text):
    with pytest.raises(UserError, match=r"list\.csv.*EDQM routes"):
        table(tmp_path, text, "edqm_routes")


def test_every_route_of_ours_is_in_edqms_list(shared):
    routes = code_tables.read(shared / "e2b/regional/edqm-routes.tsv", "edqm_routes")
    rows = [line.split("\t") for line in (shared / "e2b/regional/edqm-routes.tsv").read_text().splitlines()[1:]]
    ours = {row[2]: row[0] for row in rows if row[2]}
    assert {route: routes.find(route).code for route in ours} == ours
    forms = code_tables.read(shared / "e2b/regional/edqm-dose-forms.tsv", "edqm_forms")
    assert forms.find("hard capsule") == forms.find("Capsule, hard") != forms.find("capsule")
