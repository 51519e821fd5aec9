"""An officer's day, by keyboard."""

from datetime import date
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QTextEdit

from app.case.model import Case, Patient, Reporter
from app.case.records import Record
from app.operations import demo, import_records
from app.settings import Product
from inference.analysis import Quantity
from resources.translations.language import speaking
from tests.ui import mouse
from ui.dialogs.dictionaries import DictionariesEditor
from ui.dialogs.products import ProductDialog
from ui.dialogs.redaction import RedactionDialog
from ui.error_display import show_error
from ui.widgets.offsets import Offsets
from ui.widgets.sheet_layout import note_area

TODAY = str(date.today())
BLEED = (
    "😀\r\nA [78-year-old|age] [woman|sex] took [warfarin|drug#w suspect] [5 mg|dose of:w] [daily|frequency of:w] from "
    "[3 March 2024|date start:w]. On [2 May 2024|date start:b] she was [admitted|hospitalisation admitted of:b] with "
    "[melena|ade#b bleeding by:w] and [anaemia|disease]. Later came vertigo"
)


@pytest.fixture
def officer(sit_down, workspace, suggested):
    suggested(BLEED, TODAY, reporter=Reporter(qualification="physician", country="FR"))
    return sit_down(workspace)


def names(items):
    return [item.name for item in items]


def sign(officer):
    number = officer.review.number
    officer.press("Shift+A", "S", "Ctrl+Return")
    officer.window.session.open(number)
    assert officer.review.status.name == "signed_off"


def test_a_typical_case_is_signed_off_in_at_most_8_keystrokes(sit_down, workspace, analysed):
    text = (
        "A 66-year-old man took naproxen 500 mg twice daily. He was admitted with haematemesis. Naproxen was stopped."
    )
    number = analysed(text, TODAY, reporter=Reporter(qualification="physician")).number
    officer = sit_down(workspace)
    officer.press("Shift+A")
    while officer.review.open_items:
        officer.press("A")
    officer.press("S", "Ctrl+Return")
    case = workspace.review(number).status.signed
    assert officer.keystrokes <= 8
    assert [(reaction.name, reaction.criteria) for reaction in case.reactions] == [
        ("haematemesis", ("hospitalisation",))
    ]
    assert [(drug.role, drug.action, drug.dosages[0].dose.amount) for drug in case.drugs] == [
        ("suspect", "withdrawn", 500)
    ]


def test_retype_add_link_and_undo(officer):
    officer.select("anaemia")
    officer.press("T")
    officer.type("reac", "Return")
    officer.press("Ctrl+End", "Ctrl+Shift+Left", "T")
    officer.type("reac", "Return")
    assert names(officer.review.case.reactions) == ["anaemia", "vertigo"]
    officer.press("L")
    officer.type("caused warf", "Return")
    assert officer.review.case.reactions[1].suspected_drugs == ("warfarin",)
    officer.press("U", "Return")
    assert officer.review.case.reactions[1].suspected_drugs == ()
    officer.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert names(officer.review.case.reactions) == ["anaemia"]
    officer.press("Ctrl+Y")
    assert names(officer.review.case.reactions) == ["anaemia", "vertigo"]


def test_labels_values_and_regimens(officer):
    officer.press("Shift+A")
    officer.select("warfarin")
    officer.press("M")
    officer.type("concom", "Return")
    officer.select("5 mg")
    officer.press("M", "Ctrl+A")
    officer.type("7,5 mg", "Return")
    officer.select("daily")
    officer.press("F", "Return")
    (drug,) = officer.review.case.drugs
    assert drug.role == "concomitant"
    assert [(row.dose and row.dose.amount, row.interval) for row in drug.dosages] == [
        (7.5, None),
        (None, Quantity(1, "d")),
    ]


def test_the_mouse_selects_after_an_emoji_and_decides_in_the_list(officer):
    narrative, start = officer.window.narrative, officer.review.text.text.index("melena")
    officer.click(narrative.viewport(), narrative.boxes(start, start + 6)[0].center().toPoint())
    assert officer.window.session.span.words == "melena"
    assert officer.sheet.cell.text == "melena"
    mouse.click_cell(officer.sheet, "melena", "x")
    assert officer.review.items["reactions"] == []


@given(st.text(st.sampled_from("a é한😀\r\n\t\0\u2028\u2029\xa0\ufdd0\ufffc"), max_size=20))
def test_offsets_agree_with_qt(qapp, text):
    offsets, document = Offsets(text), QTextDocument()
    document.setPlainText(offsets.shown)
    assert document.characterCount() - 1 == offsets.to_qt(len(text))
    assert [offsets.from_qt(offsets.to_qt(at)) for at in range(len(text) + 1)] == list(range(len(text) + 1))


def test_a_korean_keyboard_accepts_too(officer):
    waiting = len(officer.review.open_items)
    officer.press("J", "N")
    QTest.sendKeyEvent(
        QTest.KeyAction.Click, officer.window.narrative, Qt.Key(ord("ㅁ")), "ㅁ", Qt.KeyboardModifier.NoModifier
    )
    assert len(officer.review.open_items) == waiting - 1


def test_a_refused_value_stays_beside_its_field_and_holds_the_case_open(officer):
    officer.select("melena")
    officer.press("E")
    editors = officer.window.side.form.editors
    editors["start"].setFocus()
    assert [officer.review.text.text[a:b] for a, b in officer.window.session.highlighted] == ["2 May 2024"]
    officer.press("Ctrl+A")
    officer.type("04/05/2024", "Tab")
    assert (editors["start"].typed, editors["start"].error.text()[:13]) == ("04/05/2024", "This could be")
    assert not officer.window.session.open(None)
    editors["start"].setFocus()
    officer.press("Ctrl+A")
    officer.type("4 May 2024", "Return")
    # A letter in a list of choices picks a choice. It never rejects the span.
    editors["outcome"].setFocus()
    officer.type("r", "Escape")
    assert [(each.start, each.outcome) for each in officer.review.case.reactions] == [("2024-05-04", "recovered")]


def test_a_phone_call_is_typed_into_a_blank_case(sit_down, workspace):
    officer = sit_down(workspace)
    officer.press("Ctrl+N", "Tab", "Down", "Return")
    officer.type("64 years", "Escape")
    for section, name, more in (("reactions", "<b>rash</b>", ""), ("drugs", "abacavir", "s")):
        officer.press("Shift+E")
        officer.type(section, "Return")
        officer.type(name, "Tab")
        officer.type(more, "Escape")
    case = officer.review.case
    assert (case.report.day_zero, case.patient.age, names(case.reactions)) == (
        TODAY,
        Quantity(64, "a"),
        ["<b>rash</b>"],
    )
    assert [(drug.name, drug.role) for drug in case.drugs] == [("abacavir", "suspect")]


def test_the_reviewer_picks_the_reaction_that_a_criterion_holds_for(sit_down, workspace, suggested):
    suggested("[Rash|ade] and [fever|ade].", seriousness={"hospitalisation": True})
    officer = sit_down(workspace)
    officer.press("Ctrl+Return")
    assert officer.dialog.outline.lines[0].text == "Confirm the seriousness."
    officer.press("Escape", "S", "Return")
    assert "Pick the reaction" in officer.dialog.error.text()
    officer.press("A")
    assert all(tick.isChecked() for tick in officer.dialog.ticks["hospitalisation"])
    officer.press("Space", "Return")
    assert [(each.name, each.criteria) for each in officer.review.case.reactions] == [("fever", ("hospitalisation",))]


def test_an_outcome_lights_its_evidence_and_a_relatives_death_is_shown_at_sign_off(sit_down, workspace, suggested):
    suggested("She was admitted with a [rash|ade]. Her father died in 2010.")
    officer = sit_down(workspace)
    chance = note_area(
        officer.sheet.layout_of((place := mouse.place_of(officer.sheet, "Hospitalisation"))[0]).cells[place[1]],
        officer.sheet.font(),
    )
    mouse.click(officer.sheet.viewport(), chance.center() + QPoint(0, officer.sheet.rowViewportPosition(place[0])))
    assert officer.review.revision == 0
    assert "admitted" in " ".join(officer.review.text.text[a:b] for a, b in officer.window.session.highlighted)
    officer.press("S", "Ctrl+Return")
    assert "set aside as another person" in officer.dialog.outline.toPlainText()


def test_submit_amend_and_the_reason_in_the_history(officer):
    sign(officer)
    officer.press("Ctrl+M", "Tab")
    officer.type("EU-42", "Return")
    assert (officer.review.status.submitted_on, officer.review.status.reference) == (TODAY, "EU-42")
    officer.window.run("nullify")
    officer.press("Return")
    assert "needs a reason" in officer.dialog.error.text()
    officer.type("Entered twice", "Return")
    assert officer.review.decisions["change"] == ["nullification", "Entered twice"]
    officer.select("anaemia")
    officer.press("R", "Escape")
    assert names(officer.review.case.history) == ["anaemia"]
    officer.press("R")
    officer.type("Not in the notes", "Return")
    assert (officer.review.status.name, officer.review.case.history) == ("to_review", ())
    officer.press("F4")
    assert officer.window.pages["audit"].table.item(0, 8).text() == "Not in the notes"


def test_a_follow_up_shows_what_it_added(officer):
    sign(officer)
    officer.window.run("follow_up")
    officer.type("She died on 9 May 2024.")
    officer.press("Tab", "Down", "Return")
    officer.wait()
    assert officer.review.status.name == "to_review" and "death" in officer.ticked
    text_side = officer.window.case_view.text_side
    mouse.click(text_side.strip, text_side.strip.tabRect(text_side.strip.count() - 1).center())
    officer.follow(text_side.page("follow_up_1").outline, "Follow-up 1")
    assert text_side.strip.current == "text"
    assert [officer.review.text.text[a:b] for a, b in officer.window.session.highlighted] == ["She died on 9 May 2024."]


def test_a_duplicate_is_compared_and_closed(sit_down, workspace, suggested, qtbot):
    for name, more in (("A", ""), ("B", " Sent again by the pharmacy.")):
        suggested(BLEED + more, id=name, patient=Patient(age=Quantity(78, "a"), sex="female"))
    officer = sit_down(workspace)
    number = officer.review.number
    qtbot.waitUntil(lambda: "duplicate" in officer.window.case_view.header.alert.text())
    officer.press("Ctrl+D", "Alt+C")
    QTest.qWait(200)
    assert workspace.review(number).status.closed_as == "duplicate"


def test_search_filters_closing_and_the_overview(sit_down, workspace):
    demo.fill(workspace)
    officer = sit_down(workspace)
    assert officer.review.criteria["death"].applies
    officer.press("Ctrl+F")
    officer.type("eosinophilie", "Return")
    assert officer.review.imported.id == "DEMO-05"
    officer.press("Ctrl+K", "Down", "Down", "Return")
    officer.type("Another centre's case", "Return")
    officer.window.queue.search.clear()
    officer.window.queue.filters.kind.setCurrentText("Possibly serious")
    assert {1, 2} <= set(officer.window.queue.numbers) and 3 not in officer.window.queue.numbers
    officer.press("F3")
    officer.wait()
    assert officer.window.pages["overview"].plots["workload"].values["Closed"] == (1, 1)
    officer.window.grab()


def test_the_overview_waits_for_another_job(officer, qtbot):
    released = Event()
    officer.window.session.jobs.run("Importing", lambda _: released.wait(10))
    officer.press("F3")
    released.set()
    qtbot.waitUntil(lambda: bool(officer.window.pages["overview"].plots["workload"].values), timeout=30_000)


def test_settings_a_dictionary_and_a_final_export(officer, tmp_path):
    (tmp_path / "terms.csv").write_text("Term,Code\nMelaena,X1\nHeadache,X2\n")
    officer.select("melena")
    officer.press("C")
    assert "settings, under Dictionaries" in officer.message
    officer.window.run("settings")
    officer.dialog.findChild(DictionariesEditor).load("reaction", tmp_path / "terms.csv")
    officer.wait()
    officer.dialog.region.setCurrentText("Trials")
    officer.dialog.products.add(Product(("warfarin",), label_version="v3"))
    officer.dialog.accept()
    officer.wait()
    settings = officer.review.settings
    assert (settings.profile.fatal_unexpected, settings.products[0].label_version) == (7, "v3")
    officer.window.narrative.setFocus()
    officer.press("C", "Return")
    assert (officer.review.case.reactions[0].code.term, officer.review.case.reactions[0].code.code) == ("Melaena", "X1")
    sign(officer)
    officer.press("Ctrl+E")
    officer.dialog.format.setCurrentIndex(officer.dialog.format.findData("e2b-r3"))
    officer.dialog.target.setText(str(tmp_path / "out.xml"))
    officer.press("Return")
    officer.wait()
    # The site's own terms are not MedDRA, so the final file is refused, and the reason leads to the field.
    assert not (tmp_path / "out.xml").exists()
    officer.follow(officer.dialog.outline, "MedDRA")
    assert officer.window.case_view.case_side.strip.current == "coding"


def test_a_sheet_is_previewed_and_its_columns_are_remembered(sit_down, workspace, tmp_path):
    (tmp_path / "a.csv").write_text("Ref;Story;Date received\n1;Rash after cefaclor.;04/05/2023\n")
    officer = sit_down(workspace)
    officer.window.files.take([tmp_path / "a.csv"])
    story = officer.dialog.targets["Story"]
    story.setCurrentIndex(story.findData("narrative"))
    officer.press("Return")
    assert "two ways" in officer.dialog.error.text()
    officer.press("Down", "Return")
    officer.wait()
    assert (officer.review.imported.narrative, officer.review.imported.report.received) == (
        "Rash after cefaclor.",
        "2023-05-04",
    )
    officer.press("Escape")
    officer.window.files.take([tmp_path / "a.csv"])
    assert officer.dialog.targets["Story"].currentData() == "narrative"


def test_redactions_are_previewed_and_changed(sit_down, workspace, suggested, tmp_path):
    suggested("Mrs Okafor, the lighthouse keeper, had a [rash|ade].")
    officer = sit_down(workspace)
    officer.press("Ctrl+E")
    officer.dialog.format.setCurrentIndex(officer.dialog.format.findData("e2b-r3"))
    for tick in (officer.dialog.draft, officer.dialog.bare):
        tick.setChecked(True)
    officer.dialog.target.setText(str(tmp_path / "out.xml"))
    officer.press("Return")
    assert officer.dialog.page.find("lighthouse keeper")
    officer.dialog.change(True)
    officer.dialog.accept()
    officer.wait()
    written = (tmp_path / "out.xml").read_text()
    assert "had a rash" in written and "Okafor" not in written and "lighthouse" not in written


@pytest.mark.parametrize(("code", "name"), [("FR", "France"), ("NA", "Namibia"), ("EU", "European Union"), (None, "")])
def test_a_products_country_is_shown_by_name_and_kept_as_its_code(officer, code, name):
    saved, product = [], Product(("Zorvex",), authorisation_country=code)
    dialog = ProductDialog(officer.window.session, officer.window, product, saved.append)
    assert dialog.fields["authorisation_country"].text() == name
    dialog.accept()
    assert saved == [product]


def test_the_preview_of_redactions_has_its_headings_in_the_users_language(officer, workspace):
    case = Case("text", "H1", "She had a rash.", sections={"Other medicines": "None.", "Ward 3": "Quiet."})
    numbers = import_records.store(workspace, [Record(case, "H1")]).new
    with speaking("fr"):
        shown = RedactionDialog(officer.window.session, numbers, lambda _: None).page.toPlainText()
    assert "Autres médicaments" in shown and "Ward 3" in shown and "Other medicines" not in shown


def test_a_damaged_pack_and_a_bug_are_told_plainly(qtbot, officer):
    try:
        raise KeyError("melena")
    except KeyError as error:
        show_error(officer.window, error)
    assert "KeyError" in officer.dialog.outline.toPlainText() and "melena" not in officer.dialog.outline.toPlainText()
    officer.press("Escape")
    officer.window.analysis_progress.worker.stop()
    officer.workspace.change_settings(replace(officer.review.settings, pack="lost"))
    officer.window.refresher.cases_changed()
    qtbot.waitUntil(lambda: officer.dialog is not None)
    assert "model pack lost, which is not in" in officer.dialog.outline.toPlainText()
    officer.press("Escape", "Shift+A")
    assert names(officer.review.case.drugs) == ["warfarin"]


def test_the_window_fits_a_small_screen_and_names_its_controls(officer):
    officer.press("N", "E")
    hint = officer.window.minimumSizeHint()
    assert hint.width() <= 1366 and hint.height() <= 690
    officer.window.run("settings")
    for kind in (QLineEdit, QComboBox, QTextEdit, QAbstractItemView):
        inner = (QComboBox, QAbstractSpinBox, QAbstractItemView)
        controls = [
            c
            for c in officer.window.findChildren(kind)
            if c.window() in (officer.window, officer.dialog) and not isinstance(c.parent(), inner)
        ]
        assert [control for control in controls if not control.accessibleName()] == []


def test_a_case_that_is_right_is_accepted_whole_after_a_look(sit_down, workspace, suggested):
    suggested(BLEED, score=0.6, reporter=Reporter(qualification="physician"))
    officer = sit_down(workspace)
    officer.press("Ctrl+Shift+A")
    assert "Reactions\nmelena" in officer.dialog.outline.toPlainText()
    officer.press("Return", "S", "Ctrl+Return")
    assert (officer.keystrokes, names(workspace.review(1).status.signed.drugs)) == (4, ["warfarin"])


def test_each_row_of_the_case_has_room_for_its_values_whatever_was_open_before(sit_down, workspace):
    demo.fill(workspace)
    officer = sit_down(workspace)
    sheet = officer.sheet
    for number in range(1, 21):
        officer.window.session.open(number)
        assert [sheet.rowHeight(at) - sheet.layout_of(at).height for at in range(len(sheet.rows))] == [0] * len(
            sheet.rows
        )
