"""The manual in the window, and the pages that it is made of."""

import re
import socket
import threading
from contextlib import suppress

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

import resources
from tests.ui import controls, mouse
from ui import theme
from ui.help_key import HelpKey
from ui.manual import pages, topics
from ui.manual.window import ManualWindow, manual_window
from ui.panels import guide
from ui.panels.case_tabs import CASE_TABS
from ui.widgets.dialog import QuestionDialog


@pytest.fixture
def manual(qtbot):
    theme.follow_system()
    qtbot.addWidget(window := ManualWindow())
    window.open(topics.FIRST)
    qtbot.waitUntil(window.isActiveWindow)
    return window


@pytest.fixture
def other_pages(monkeypatch, tmp_path):
    """A manual of one page, which a test writes."""
    (tmp_path / "README.md").write_text("# Contents\n\n## Part\n\n- [Page](manual/start.md)\n")
    (tmp_path / "manual").mkdir()
    monkeypatch.setattr(resources, "DOCS", tmp_path)
    for cached in (pages.sections, pages.contents):
        cached.cache_clear()
    yield tmp_path / "manual" / "start.md"
    for cached in (pages.sections, pages.contents):
        cached.cache_clear()


def exists(address):
    page, _, anchor = address.partition("#")
    return (resources.DOCS / page).is_file() and (not anchor or anchor in [e.anchor for e in pages.sections(page)])


def click_words(browser, words):
    cursor = browser.document().find(words, 0, QTextDocument.FindFlag.FindCaseSensitively)
    cursor.setPosition(cursor.selectionStart() + 1)
    browser.setTextCursor(cursor)
    mouse.click(browser.viewport(), browser.cursorRect().center())


def in_sight(browser):
    cursor = browser.cursorForPosition(QPoint(0, 0))
    end = browser.cursorForPosition(browser.viewport().rect().bottomRight())
    cursor.setPosition(end.position(), QTextCursor.MoveMode.KeepAnchor)
    return cursor.selectedText()


def test_the_contents_list_every_page_under_its_title():
    on_disk = {path.relative_to(resources.DOCS).as_posix() for path in resources.DOCS.rglob("*.md")}
    assert sorted(pages.all_pages()) == sorted(on_disk - {pages.CONTENTS})
    listed = (resources.DOCS / pages.CONTENTS).read_text("utf-8")
    assert [page for page in pages.all_pages() if f"[{pages.title(page)}]({page})" not in listed] == []


def test_every_link_and_picture_is_inside_the_docs():
    links = {(page, link) for page in pages.all_pages() for part in pages.sections(page) for link in part.links()}
    assert [each for each in links if each[1].startswith("..") or not exists(each[1])] == []
    pictures = {f"images/{path.name}" for path in (resources.DOCS / "images").iterdir()}
    assert pictures == {link for _, link in links if link.endswith(".png")}


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_the_links_into_the_docs_lead_somewhere(name):
    links = re.findall(r"\]\(docs/([^)]+)\)", (resources.DOCS.parent / name).read_text("utf-8"))
    assert links and [link for link in links if not exists(link)] == []


def test_every_tab_dialog_and_step_has_a_topic_that_exists():
    addresses = [topics.FIRST, topics.LOCKED, *topics.PAGES.values(), *topics.TABS.values(), *topics.DIALOGS.values()]
    assert [each for each in (*addresses, *(step.topic for step in guide.STEPS.values())) if not exists(each)] == []
    assert {tab.name for tab in CASE_TABS} <= topics.TABS.keys()
    dialogs = [each for each in controls.widget_classes() if issubclass(each, QDialog)]
    own = {each.__name__ for each in dialogs if each.__module__.startswith("ui.dialogs") and not each.__subclasses__()}
    own = {name for name in own if not name.startswith("_")}  # these open only over another dialog
    assert own <= topics.DIALOGS.keys() <= {each.__name__ for each in dialogs}


def test_every_page_is_shown_whole_and_fits(manual):
    for page in pages.all_pages():
        manual.browser.go(page)
        shown = manual.browser.toPlainText()
        assert [each.title for each in pages.sections(page) if each.title not in shown] == [], page
        assert "](" not in shown and "|---" not in shown, page
        assert manual.browser.horizontalScrollBar().maximum() == 0, page
        assert manual.contents.currentItem().text() == pages.title(page)


def test_a_picture_is_drawn_no_wider_than_the_page(manual):
    manual.browser.go("manual/review.md")
    picture = manual.browser.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/review.png"))
    assert 600 < picture.deviceIndependentSize().width() <= manual.browser.viewport().width()


def test_a_link_leads_to_its_heading_and_back_to_where_it_was(manual):
    browser = manual.browser
    assert not manual.back.isEnabled()
    browser.go("manual/start.md#change-the-settings")
    click_words(browser, "your own products")
    assert browser.address == "reference/coding.md#your-own-products"
    assert in_sight(browser).strip().startswith("Your own products")
    mouse.click(manual.back)
    assert browser.page == "manual/start.md" and "your own products" in in_sight(browser)
    assert "Create your workspace" not in in_sight(browser)
    mouse.click(browser.viewport(), QPoint(5, 5), Qt.MouseButton.ForwardButton)
    assert browser.page == "reference/coding.md" and not manual.forward.isEnabled()


def test_the_contents_open_a_page(manual):
    (item,) = manual.contents.findItems("Export and submit", Qt.MatchFlag.MatchExactly)
    mouse.click(manual.contents.viewport(), manual.contents.visualItemRect(item).center())
    assert in_sight(manual.browser).startswith("Export and submit")
    mouse.click(manual.back)
    assert manual.browser.address == topics.FIRST


def test_a_search_opens_its_best_section_and_lights_the_words(manual):
    QTest.keyClicks(manual.search, "SPLIT repo")
    QTest.keyClick(manual.search, Qt.Key.Key_Return)
    assert manual.browser.address == "manual/follow-up.md#split-a-report"
    assert {each.cursor.selectedText().lower() for each in manual.browser.extraSelections()} == {"split", "repo"}
    QTest.keyClick(manual.search, Qt.Key.Key_Escape)
    assert manual.contents.isVisible() and not manual.browser.extraSelections()
    manual.search.setText("zzzz (*")
    assert manual.nothing.isVisible()


@pytest.mark.parametrize(("query", "page"), [("antecedents", "reference/values.md"), ("과거력", "reference/values.md")])
def test_a_search_ignores_accents_and_finds_korean(query, page):
    assert page in [each.page for each in pages.search(query)]


def test_nothing_outside_the_manual_is_opened_or_fetched(other_pages, qtbot, monkeypatch):
    opened, callers = [], []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    with socket.create_server(("127.0.0.1", 0)) as server:

        def listen():
            with suppress(TimeoutError):
                callers.append(server.accept()[0].close())

        server.settimeout(1)
        (listener := threading.Thread(target=listen)).start()
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.png"
        (other_pages.parent / "unlisted.md").write_text("# Unlisted\n")
        other_pages.write_text(f"# Page\n\n[Web]({url}) [File](unlisted.md) ![]({url}) <img src='{url}'>\n")
        qtbot.addWidget(window := ManualWindow())
        window.open(topics.FIRST)
        for words in ("Web", "File"):
            click_words(window.browser, words)
        listener.join()
    assert (window.browser.address, opened, callers) == (topics.FIRST, [], [])
    assert "<img" in window.browser.toPlainText()


def test_f1_opens_the_page_for_what_is_in_front(sit_down, workspace, suggested, qtbot):
    suggested("[Rash|ade] on [cefaclor|drug suspect].")
    officer = sit_down(workspace)
    HelpKey(window := officer.window)

    def asked():
        top = officer.dialog or window
        top.activateWindow()
        qtbot.waitUntil(lambda: QApplication.activeWindow() is top)
        QTest.keyClick(top.windowHandle(), Qt.Key.Key_F1)
        assert manual_window().isVisible() and QApplication.activeModalWidget() in (None, top)
        manual_window().close()
        return manual_window().browser.address

    assert asked() == "manual/review.md"
    for command, expected in (
        ("letter", "manual/narrative.md#ask-the-reporter-for-more"),
        ("assess", "manual/assessment.md"),
        ("audit", "manual/workspace.md#read-the-audit-trail"),
        ("inbox", "manual/inbox.md"),
        ("export", "manual/export.md"),
    ):
        window.run(command)
        assert asked() == expected
    QuestionDialog(officer.dialog, "Reason", "Why?", {"Reason": ""}, print)
    assert asked() == "manual/export.md"
    while officer.dialog:
        officer.dialog.reject()
    window.run("lock")
    assert asked() == topics.LOCKED
    assert window.lock.locked
