"""An officer codes cases in the real window."""

import pytest

from app.case.model import Case, Reaction
from app.case.records import Record
from app.operations import import_records
from app.operations.coding import Coder
from app.review.code_slots import CodeState
from app.review.verbs import form, status
from app.review.verbs.whole_case import accept_all
from app.settings import LabelledReaction, Product
from tests.app.terminology.releases import write_release
from ui.dialogs.dictionaries import DictionariesEditor
from ui.panels.coding_page import CodingPage, codes_left


@pytest.fixture
def officer(workspace, suggested, sit_down, tmp_path):
    suggested("[Nausea|ade], [an odd turn|ade], [gastric trouble|ade], [the wobbles|ade] and [a mishap|ade].")
    Coder(workspace).load(write_release(tmp_path / "27.1"))
    made = sit_down(workspace)
    made.window.session.open(1)
    made.wait()
    return made


def terms(review):
    return [item.value("code") and item.value("code").term for item in review.items["reactions"]]


def test_what_is_left_takes_a_key_each(officer):
    assert codes_left(officer.review) == 4
    officer.window.session.tab_wanted.emit("coding")
    page = officer.window.case_view.case_side.page("coding")
    officer.press("/")
    officer.type("dizzi", "Return")
    second = page.chooser.shown[1].term
    officer.press("2", "/")
    officer.type("dizziness", "Tab")
    page.chooser.browse.click()
    officer.press("Down", "Return", "0")
    assert terms(officer.review) == ["Nausea", "Dizziness", second, "Vertigo", None]
    assert codes_left(officer.review) == 0
    officer.press("Ctrl+Z")
    assert codes_left(officer.review) == 1


def test_words_that_were_just_typed_are_coded_in_the_background(officer):
    officer.window.session.do(form.add_item(officer.review, "reactions", {"name": "melaena"}))
    officer.wait()
    assert officer.review.case.reactions[0].code.term == "Melaena"


def test_a_wording_is_settled_for_all_cases_and_a_slip_is_put_right(officer, workspace, qtbot):
    case = Case("sheet", "R2", "Unwell.", reactions=(Reaction("An odd turn"),))
    import_records.store(workspace, [Record(case, "test", follows_up=True)])
    officer.wait()
    officer.window.run("wordings")
    qtbot.waitUntil(lambda: bool(officer.dialog.left))
    for words in ("gout", "vertigo"):
        officer.press("Up", "/")
        officer.type(words, "Return")
    officer.press("Escape")
    qtbot.waitUntil(lambda: officer.dialog is None, timeout=30_000)
    assert (terms(officer.review)[1], terms(workspace.review(2))[0]) == ("Vertigo", "Vertigo")


def test_a_release_and_a_product_are_added_in_one_visit_to_the_settings(officer, workspace, tmp_path):
    officer.window.run("settings")
    officer.dialog.products.add(Product(("Zorvex",), label_version="1", reactions=(LabelledReaction("queasy"),)))
    officer.dialog.accept()
    officer.wait()
    officer.window.run("settings")
    settings, renamed = officer.dialog, write_release(tmp_path / "28.0", "28.0", names={"Nausea": "Queasy"})
    settings.findChild(DictionariesEditor).load("reaction", renamed)
    officer.wait()
    assert "“Nausea” is now called “Queasy”." in [line.text for line in officer.dialog.outline.lines]
    officer.dialog.reject()
    settings.products.add(Product(("Other",)))
    settings.accept()
    officer.wait()
    first, second = workspace.settings.products
    assert (first.reactions[0].code.term, second.names) == ("Queasy", ("Other",))


def test_sign_off_says_that_an_uncoded_reaction_cannot_be_sent(workspace, suggested, sit_down, tmp_path):
    suggested("A [woman|sex] had [the wobbles|ade] on [cefaclor|drug suspect].", "2024-05-03")
    Coder(workspace).load(write_release(tmp_path / "27.1"))
    officer = sit_down(workspace)
    officer.press("Ctrl+Shift+A", "Return", "Ctrl+Return")
    assert "Code the reaction in MedDRA" in officer.dialog.outline.toPlainText()


def test_a_signed_case_asks_for_no_dictionary(workspace, suggested, sit_down, tmp_path):
    review = suggested("A [woman|sex] had [the wobbles|ade] on [cefaclor|drug suspect].")
    review = workspace.apply(review, accept_all(review))
    workspace.apply(review, status.sign_off(review, workspace.reviewer))
    Coder(workspace).load(write_release(tmp_path / "27.1"))
    officer = sit_down(workspace)
    officer.window.session.open(1)
    page = CodingPage(officer.window.session)
    page.refresh()
    assert page.summary.text() == "Reopen the case to change its codes."
    assert {slot.state for _, slot in officer.review.code_slots} == {CodeState.UNCODED}
