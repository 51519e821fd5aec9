"""Works every control of every page, menu and dialog with the mouse, and fails on any fault.

Nothing here lists controls. From a few starting scenes the tour clicks whatever it finds, and whatever that brings up.
At the end every widget class, link and button in the source, and every control that was seen hidden or disabled, must
have had its turn. If yours has not, give it a scene in which it can be reached.
"""

import dataclasses
import os
import shutil
import sys
import time
import traceback
from collections import deque
from contextlib import nullcontext
from datetime import date
from functools import partial
from itertools import count

import pytest
from msgspec.structs import replace
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollBar,
    QTabBar,
    QToolButton,
)

import resources
from app.case.model import Case, Patient, Reporter
from app.case.records import Record
from app.operations import analyse_cases, case_files, import_records, related_cases, reviewers
from app.operations.coding import Coder
from app.receivers import RECEIVERS
from app.review import letters
from app.review.actions import Action
from app.review.causality_matrix import Matrix
from app.review.decisions import Change
from app.review.verbs import causality, criteria, form, narrative, spans, status
from app.settings import Account, LabelledReaction, Product
from app.store import audit, code_tables, inbox_preferences, queue
from app.store.login import Login
from app.store.workspace import Workspace
from inference.analysis import Quantity
from resources.translations import tr
from tests.app.intake.test_documents import pdf
from tests.app.terminology.releases import write_release
from tests.ui import controls, mouse
from ui import error_display, theme
from ui.dialogs import recovery
from ui.dialogs.code_wordings import CodeWordingsDialog
from ui.dialogs.export_options import ExportDialog
from ui.dialogs.job_dialog import JobDialog
from ui.dialogs.receivers import CodeListsEditor
from ui.dialogs.settings import SettingsDialog
from ui.launcher import Launcher
from ui.manual.window import ManualWindow, manual_window
from ui.panels.page_view import PageView
from ui.widgets import basic, outline
from ui.widgets.dialog import QuestionDialog
from ui.window import Window

PASSPHRASE = os.environ["CASELIGHT_PASSPHRASE"]
_ON_THE_CASE = ("&Review", "&Case")
REPORT = (
    "A [78-year-old|age] [woman|sex] with [gout|disease] took [warfarin|drug#w suspect] [5 mg|dose of:w] "
    "[daily|frequency of:w] from [3 March 2024|date start:w]. On [2 May 2024|date start:b] she was "
    "[admitted|hospitalisation admitted of:b] with [melena|ade#b bleeding by:w] and [nausea|ade]. "
    "[INR|test_name#t] was [7|test_result of:t]. No birth defect or anaphylaxis. {probable|Probably the drug.}"
)


class Tour:
    def __init__(self, folder, qtbot, pristine, cases, others):
        """The scenes are `cases`, in each of which the commands and pages are gone through anew, and `others`."""
        self.launcher, self.folder, self._qtbot = Launcher(), folder, qtbot
        self._pristine, self._cases, self.scenes = pristine, cases, cases | others
        self.faults, self.classes, self.sites = [], set(), set()
        self.seen, self.operated = set(), set()
        self._planned, self._pending, self._folders = set(), deque(), count()
        self._doing, self._first, self._clean = (), [], None

    def run(self):
        for scene in self.scenes:
            self._go((scene,))
            self._look((scene,))
        while self._pending:
            self._visit(self._pending.popleft())
        self.clear()

    def caught(self, kind, error, trace):
        self.faults.append(f"{self._doing}\n{''.join(traceback.format_exception(error))}")

    def copy(self, name="workspace"):
        return shutil.copytree(self._pristine, self.new_folder() / name)

    def window(self):
        """A window as it first was, on a workspace in which nothing but decisions has changed."""
        self.clear(but=self._clean and self._clean[0])
        if not self.launcher.windows or _state(self.launcher.windows[0]) != self._clean:
            self.clear()
            self.launcher.enter(self.copy())
            (window,) = self.launcher.windows
            with self._qtbot.waitSignal(window.analysis_progress.idle, timeout=120_000):
                window.analysis_progress.worker.wake()
            self._clean = _state(window)
            tools = [each for each in window.findChildren(QToolButton) if not each.defaultAction()]
            self._first = [partial(box.setCurrentIndex, box.currentIndex()) for box in window.findChildren(QComboBox)]
            self._first += [partial(each.setChecked, False) for each in tools]
        (window,) = self.launcher.windows
        if window.lock.locked:
            window.lock.form.forget()
            window.lock.form.passphrase.setText(PASSPHRASE)
            window.lock.unlock()
        window.side.drop_typing()
        window.guide.hide()
        if (page := window.case_view.case_side.page("narrative")).conflict.isVisibleTo(page):
            page.theirs.click()
        for restore in (*self._first, partial(window.run, "case")):
            restore()
        window.queue.filters.choose(queue.QueueFilter("to_review"))
        window.queue.select(())
        return window

    def clear(self, but=None):
        self._wait()
        while popup := QApplication.activePopupWidget():
            popup.close()
        manual_window().close()
        while isinstance(top := self._top(), QDialog):
            top.blockSignals(not top.parent())  # or leaving a door would open the next
            top.reject()
            mouse.settle()
        for window in list(self.launcher.windows):
            if window is not but:
                window.session.commit_edits = lambda: True
                window.close()
                self.clear(but)

    def new_folder(self):
        (made := self.folder / f"folder{next(self._folders)}").mkdir()
        return made

    def _top(self):
        shown = (each for each in QApplication.topLevelWidgets() if each.isVisible())
        tops = sorted(shown, key=lambda each: (isinstance(each, QDialog | ManualWindow), len(list(_ancestors(each)))))
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or (tops[-1] if tops else None)

    def _go(self, path):
        self._doing = path
        self.scenes[path[0]](self)
        self._wait()
        for name in path[1:]:
            self._operate(name)

    def _visit(self, path):
        """A value that was just set is in nobody's way, so the next control beside it needs no fresh start."""
        *before, name = path
        try:
            if self._doing != tuple(before):
                self._go(tuple(before))
            self._doing, top = path, self._top()
            control = self._operate(name)
        except LookupError:  # it was there only for a moment, and may yet be found by another way
            self._planned = {each for each in self._planned if each[1] != name}
            self._doing = ()
            return
        except AssertionError as error:
            self.caught(None, error, None)
            return
        if not self._look(path) and control.sets and self._top() is top:
            self._doing = tuple(before)

    def _operate(self, name):
        top = self._top()
        found = list(controls.controls_of(top, usable_only=True)) if top else ()
        control = next((each for each in found if each.usable and each.name == name), None)
        if control is None:
            raise LookupError(name)
        for field in top.findChildren(QLineEdit):
            if not field.text() and field.echoMode() == QLineEdit.EchoMode.Password:
                field.setText(PASSPHRASE)
            elif not field.text() and isinstance(top, QuestionDialog):
                field.setText("x")
        control.operate()
        self.operated.add(name)
        self.sites.add(control.site)
        self._wait()
        self._check_against_the_store()
        return control

    def _look(self, path):
        """Plans a visit to each control that is new here, and says whether there is one."""
        if not (top := self._top()):
            return False
        self.classes |= {kind for each in controls.widgets_of(top) if each.isVisible() for kind in type(each).__mro__}
        found = list(controls.controls_of(top))
        self.seen |= {each.name for each in found}
        # What a command does depends on the case, so the menus for it are gone through in every scene.
        where = path[0] if isinstance(top, QMenu) and top.title() in _ON_THE_CASE else ""
        where = (type(top), "" if isinstance(top, Window) else top.windowTitle().partition(" – ")[0], where)
        again = [each for each in found if each.label in _ON_THE_CASE or isinstance(each.widget, QTabBar)]
        again = [each for each in again if each.usable and len(path) == 1 and path[0] in self._cases]
        new = {each.name: each for each in found if each.usable and (where, each.name) not in self._planned}
        self._planned |= {(where, name) for name in new}
        for widget in {each.widget for each in new.values()}:
            self._turn_the_wheel(widget)
        values = [name for name, each in new.items() if each.sets]
        others = [name for name, each in (new | {each.name: each for each in again}).items() if not each.sets]
        self._pending.extend((*path, name) for name in (*values, *others))
        if isinstance(top, QDialog) and values:  # each button once more, with every value changed
            buttons = [name for name in others if isinstance(new[name].widget, QPushButton)]
            changes = {new[name].widget: name for name in values}.values()
            self._pending.extend((*path, *changes, name) for name in buttons if name[1] not in ("Cancel", "Close"))
        return bool(new)

    def _turn_the_wheel(self, widget):
        if isinstance(widget, QComboBox | QTabBar | QAbstractSpinBox | QAbstractSlider) and not isinstance(
            widget, QScrollBar
        ):
            value = getattr(widget, "currentIndex", None) or getattr(widget, "value", None) or widget.text
            before = value()
            for notches in (-1, 1, 1):
                mouse.wheel(widget, notches)
                if value() != before:
                    self.faults.append(f"The wheel changes {widget.accessibleName() or widget}: {self._doing}")

    def _wait(self):
        """Until each job is done. The system's own file dialogs are answered."""
        while True:
            mouse.settle()
            if isinstance(top := self._top(), QFileDialog):
                self._answer(top)
            elif any(_busy(each) for each in QApplication.topLevelWidgets()):
                QTest.qWait(1)
                time.sleep(0.002)
            else:
                mouse.settle()  # a job that has just ended may have moved the buttons
                return

    def _answer(self, dialog):
        folder = self.new_folder()
        (folder / "a.csv").write_text("Narrative,Term,Code\nRash after cefaclor.,Melaena,X1\n")
        wanted = {QFileDialog.FileMode.Directory: folder, QFileDialog.FileMode.AnyFile: folder / "out"}
        path = resources.PACK if "pack" in dialog.windowTitle() else wanted.get(dialog.fileMode(), folder / "a.csv")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        assert not dialog.isVisible()

    def _check_against_the_store(self):
        for window in self.launcher.windows:
            if (shown := window.session.review) and not isinstance(self._top(), QDialog | QMenu):
                ticks = {
                    c.key.criterion for row in window.side.case.rows for c in row.cells if c.icon == "square-check"
                }
                held = {name for name, each in shown.criteria.items() if each.applies}
                assert ticks == held or not window.side.isVisible()


def _ancestors(widget):
    while widget := widget.parentWidget():
        yield widget


def _state(window):
    """All that a scene does not put back by itself."""
    store, worker = window.session.workspace, window.analysis_progress.worker
    last = store.history(audit.AuditFilter(kinds=("import", "export", "answer", "site")), 1)
    analysed = queue.counts(store, "stage"), store.review(1).extraction
    return window, last, analysed, worker.paused, bool(worker.job)


def _busy(top):
    if isinstance(top, Window):
        return (
            top.session.jobs.job
            or top.session.coding.job
            or top.pages["signals"].busy
            or top.pages["reports"].is_counting
        )
    return isinstance(top, JobDialog | CodeWordingsDialog) and top.jobs.job


@pytest.fixture
def scenes(workspace, suggested, monkeypatch, analyser, qtbot, tmp_path):
    """Where the tour starts from. Each puts the program in its state, whatever was done before."""
    patient, reporter, today = Patient(age=Quantity(87, "a")), Reporter(qualification="physician"), date.today()
    fresh = suggested(REPORT, str(today), "A", patient=patient, reporter=reporter)
    suggested(f"{REPORT} Sent again.", id="A2", patient=patient, reporter=reporter)
    followed = suggested("[Rash|ade#r by:a] on [abacavir|drug#a suspect]. It itched.", id="B", kept={"C.3.2": "Lab"})
    ready = suggested("[Fever|ade] on [cefaclor|drug suspect].", id="C")
    late = suggested("[Cough|ade] on [ramipril|drug suspect].", "2024-01-05", id="D")
    accepting = (lambda review: spans.accept_items(review, review.open_items), criteria.confirm)
    signing = (*accepting, partial(status.sign_off, reviewer=workspace.reviewer))
    sending = (*signing, partial(status.submit, on=today, reference=None))
    for review, steps in ((followed, sending), (ready, signing), (late, sending)):
        for step in steps:
            review = workspace.apply(review, step(review))
    shorter = Case("sheet", "B", "Rash on abacavir. It has gone.", kept={"C.3.2": "Lab"})
    import_records.store(workspace, [Record(shorter, "test", follows_up=True)])
    list(analyse_cases.analyse(workspace, analyser))
    label = (LabelledReaction("nausea"),)
    workspace.change_settings(
        replace(workspace.settings, products=(Product(("Zorvex",), label_version="1", reactions=label),))
    )
    (coder := Coder(workspace)).load(write_release(tmp_path / "release"))
    coder.catch_up()
    reviewers.recovery_key_kept(workspace)
    reviewers.add(workspace, "zoe", PASSPHRASE)
    settings = workspace.settings

    def taken(review, *steps):
        review = workspace.review(review.number)
        for step in steps:
            review = review.after(step(review))
        return review.number, review.decisions

    states = {
        "fresh": taken(fresh),
        "invalid": taken(followed, *accepting),
        "signed": taken(fresh, *signing),
        "submitted": taken(fresh, *sending),
    }
    workspace.close()

    def on_a_case(tour, state, words=None, selected=False):
        window, (number, decisions) = tour.window(), states[state]
        store = window.session.workspace
        review = store.review(number)
        for _ in range(2):  # taking a submission back leaves an amendment, which goes in turn
            undone = {key: None for key in review.decisions if not key.startswith("comment/")}
            review = store.apply(review, Change(Action.of("reopen"), undone | decisions), "Tour")
        window.queue.search.clear()
        window.queue.refresh()
        window.session.open(number)
        window.session.select(next((each for each in review.spans.by_id.values() if each.words == words), None))
        window.narrative.moveCursor(QTextCursor.MoveOperation.Start)
        if selected:
            window.narrative.find(f"{words} daily")
        return window

    def on_a_signal(tour, tab):
        window = on_a_case(tour, "signed")
        page = window.pages["signals"]
        for tick in (page.controls.unreviewed, *page.controls.strata.values()):
            tick.setChecked(False)
        page.controls.view.setCurrentIndex(page.controls.view.findData("all"))
        page.controls.words.setText("warfarin")
        page.detail.tabs.choose(tab)
        window.run("signals")

    def on_a_report(tour, kind, opened=False):
        window = on_a_case(tour, "fresh")
        page = window.pages["reports"]
        page.product.setEditText("")
        page.kinds.choose(kind)
        window.run("reports")
        qtbot.waitUntil(lambda: not page.is_counting, timeout=60_000)
        if opened:
            page.preview.open_figure(page.preview.report.contents.counts[0].figure, "Sent")
            page.preview.cases.selectAll()

    def beside_a_duplicate(tour):
        compare = on_a_case(tour, "fresh").case_view.header.compare
        qtbot.waitUntil(compare.isVisible, timeout=60_000)

    def with_files_and_a_link(tour, tab):
        session = on_a_case(tour, "fresh").session
        (path := tour.new_folder() / "lab.pdf").write_bytes(pdf("INR 7"))
        related_cases.link(
            session.workspace, case_files.attach(session.workspace, session.current, [path]), 2, "related"
        )
        session.reload()
        session.tab_wanted.emit(tab)
        if tab == "original":
            qtbot.waitUntil(session.window.findChild(PageView).isVisible, timeout=60_000)

    def in_the_matrix(tour):
        session = on_a_case(tour, "fresh").session
        review = session.current
        session.do(spans.accept_items(review, [each for each in review.open_items if each.section != "assessments"]))
        session.do(form.add_item(session.current, "assessments", {"result": "possible", "source": "reporter"}))
        session.do(causality.score_naranjo(Matrix(session.current).cell(0, 0), "tester", {}))
        session.tab_wanted.emit("assessment")

    def with_an_edited_narrative(tour, overtaken=False):
        window = on_a_case(tour, "fresh")
        session, page = window.session, window.case_view.case_side.page("narrative")
        session.do(narrative.edit(session.current, "Mine."))
        session.do(spans.accept_items(session.current, session.current.open_items))
        session.tab_wanted.emit("narrative")
        if overtaken:
            page.editor.insertPlainText("More. ")
            session.do(narrative.edit(session.current, "Theirs."))

    def with_a_letter_to_chase(tour):
        session = on_a_case(tour, "fresh").session
        session.do(
            letters.record(session.current, letters.new_letter(["Why?"], "en", session.current.case.reporter, "tester"))
        )
        session.do(letters.set_dates(session.current, 1, {"remind_on": today}))
        for tab in ("letters", "assessment"):
            session.tab_wanted.emit(tab)

    def about_several_people(tour):
        window = on_a_case(tour, "fresh")
        text = "Two patients developed a rash. One was a breast-fed infant."
        window.session.open(import_records.new_case(window.session.workspace, text))

    def awaiting_approval(tour):
        session = on_a_case(tour, "fresh").session
        reviewers.set_approval(session.workspace, "all")
        with Workspace(session.workspace.place, Login("zoe", PASSPHRASE)) as theirs:
            review = theirs.review(fresh.number)
            for step in (*accepting, partial(status.sign_off, reviewer="zoe")):
                review = theirs.apply(review, step(review))
            theirs.comment(review, "Please look at the dose.")
        session.reload()
        session.tab_wanted.emit("sign_off")

    def with_no_case(tour):
        window = tour.window()
        window.queue.search.setText("nothing reads so")
        window.queue.refresh()
        window.session.open(None)

    def in_the_inbox(tour, words="", view=False):
        window = on_a_case(tour, "fresh")
        window.run("inbox")
        window.queue.filters.choose(wanted := queue.QueueFilter("to_review", words=words))
        window.queue.select([fresh.number])
        inbox_preferences.change(window.session.workspace, views={"x": wanted} if view else {})
        window.inbox.load_views()
        if view:
            window.inbox.tabs.setCurrentIndex(window.inbox.tabs.count() - 1)

    def on_the_coding_tab(tour):
        on_a_case(tour, "fresh").session.tab_wanted.emit("coding")

    def in_the_register(tour):
        (window := on_a_case(tour, "fresh")).run("settings")
        (dialog,) = (each for each in window.findChildren(SettingsDialog) if each.isVisible())
        dialog.tabs.setCurrentWidget(dialog.products.parentWidget())
        dialog.products.table.selectRow(0)

    def with_receivers(tour, state="signed", settings=False):
        window = on_a_case(tour, state)
        store = (session := window.session).workspace
        store.change_settings(replace(store.settings, receivers=tuple(map(Account, RECEIVERS))))
        review = store.review(fresh.number)
        store.apply(review, status.excuse(review, "mfds", True), "Tour")
        with store.database.writing() as connection:
            for kind in code_tables.KINDS:
                code_tables.put(connection, kind, code_tables.CodeTable("1", {}))
        session.reload()
        session.settings_wanted.emit("mfds") if settings else session.tab_wanted.emit("receivers")

    def in_a_trial(tour):
        with_receivers(tour, "fresh")
        session = tour.launcher.windows[0].session
        session.do(spans.accept_items(session.current, session.current.open_items))
        trial = {"report_type": "study", "study_type": "trial"}
        session.do(form.set_fields(session.current, session.current.items["report"][0], trial, False))

    def with_code_lists(tour):
        with_receivers(tour, settings=True)
        (dialog,) = (each for each in tour.launcher.windows[0].findChildren(SettingsDialog) if each.isVisible())
        dialog.tabs.setCurrentWidget(dialog.findChild(CodeListsEditor).parentWidget())

    def previewing_redactions(tour):
        (window := on_a_case(tour, "fresh")).run("export")
        (dialog,) = (each for each in window.findChildren(ExportDialog) if each.isVisible())
        for tick in (dialog.draft, dialog.bare):
            tick.setChecked(True)
        dialog.target.setText(str(tour.new_folder() / "out.xml"))
        dialog.accept()

    def in_an_approvers_inbox(tour):
        awaiting_approval(tour)
        (window := tour.launcher.windows[0]).run("inbox")
        window.queue.refresh()

    def beside_the_list(tour):
        if (window := on_a_case(tour, "fresh")).queue.isHidden():
            window.run("list")

    def with_other_packs(tour):
        store = on_a_case(tour, "fresh").session.workspace
        store.change_settings(replace(settings, pack="site", previous_pack="earlier"))
        tour.launcher.windows[0].run("pack")

    def while_analysing(tour):
        window = on_a_case(tour, "fresh")
        window.analysis_progress.worker.stop()
        mouse.settle()
        window.analysis_progress.move_to(tr("Analysing"), 1, 2)
        window.work.move_to(tr("Importing"), 1, 2)

    def with_a_watched_folder(tour, name="broken.pdf", text="No PDF.", gone=False):
        window, folder = on_a_case(tour, "fresh"), tour.new_folder()
        (folder / name).write_text(text)
        store = window.session.workspace
        store.change_settings(replace(store.settings, watched_folder=str(folder / "gone" if gone else folder)))
        monkeypatch.setattr("app.intake.watched_files.SETTLE", 0.001)
        qtbot.waitUntil(lambda: window.watch.task.trigger() or window.watch.isVisible(), timeout=60_000)

    def with_the_guide(tour):
        window = on_a_case(tour, "fresh")
        for command in ("guide", "next"):
            window.run(command)

    def in_the_manual(tour, words=""):
        on_a_case(tour, "fresh").run("manual")
        manual = manual_window()
        for page in ("manual/inbox.md", "manual/export.md"):
            manual.browser.go(page)
        manual.browser.backward()
        manual.search.setText(words)

    def at_the_door(tour, name):
        tour.clear()
        with monkeypatch.context() as without:
            without.delenv("CASELIGHT_PASSPHRASE")
            tour.launcher.enter(tour.copy(name) if name else tour.new_folder() / "new")

    def not_encrypted(tour):
        tour.clear()
        tour.launcher.show(Workspace(tour.new_folder(), Login(encrypt=False), create=True))
        tour.launcher.windows[0].findChild(QDialog).reject()
        tour.launcher.windows[0].run("reviewers")

    cases = {
        "a drug is selected": partial(on_a_case, state="fresh", words="warfarin"),
        "words are selected": partial(on_a_case, state="fresh", words="5 mg", selected=True),
        "an invalid case with a follow-up": partial(on_a_case, state="invalid"),
        "signed off": partial(on_a_case, state="signed", words="melena"),
        "submitted": partial(on_a_case, state="submitted"),
        "no case": with_no_case,
    }
    others = {
        "beside a duplicate": beside_a_duplicate,
        "an attached PDF": partial(with_files_and_a_link, tab="original"),
        "a linked case": partial(with_files_and_a_link, tab="linked"),
        "the matrix": in_the_matrix,
        "an edited narrative": with_an_edited_narrative,
        "a narrative that a colleague changed": partial(with_an_edited_narrative, overtaken=True),
        "a letter to chase": with_a_letter_to_chase,
        "a report on several people": about_several_people,
        "a case is ticked in the inbox": in_the_inbox,
        "a saved view in which nothing matches": partial(in_the_inbox, words="nothing reads so", view=True),
        "the coding tab": on_the_coding_tab,
        "a product is selected": in_the_register,
        "awaiting approval": awaiting_approval,
        "a signal": partial(on_a_signal, tab="measures"),
        "a signal's cases": partial(on_a_signal, tab="cases"),
        "a monthly summary": partial(on_a_report, kind="summary"),
        "the reports that were sent": partial(on_a_report, kind="compliance", opened=True),
        "submitted late": lambda tour: on_a_case(tour, "fresh").session.open(late.number),
        # Their fields are first met on an open case, since on a signed one each change asks for its reason.
        "an open case with several receivers": partial(with_receivers, state="fresh"),
        "several receivers": with_receivers,
        "the settings of several receivers": partial(with_receivers, settings=True),
        "a trial without the assessment that receivers ask for": in_a_trial,
        "code lists are loaded": with_code_lists,
        "redactions are previewed": previewing_redactions,
        "an approver's inbox": in_an_approvers_inbox,
        "beside the list": beside_the_list,
        "work is under way": while_analysing,
        "a watched file failed": with_a_watched_folder,
        "a watched file has a warning": partial(with_a_watched_folder, name="a.csv", text="Narrative,Age\nRash.,soon"),
        "the watched folder is gone": partial(with_a_watched_folder, gone=True),
        "a site's pack": with_other_packs,
        "the guide": with_the_guide,
        "the manual": in_the_manual,
        "a search in the manual": partial(in_the_manual, words="death"),
        "locked": partial(at_the_door, name="workspace"),
        "in a synchronised folder": partial(at_the_door, name="Dropbox/workspace"),
        "no workspace": partial(at_the_door, name=None),
        "not encrypted": not_encrypted,
    }
    return workspace.folder, cases, others


@pytest.fixture
def tour(qtbot, scenes, analyser, tmp_path, monkeypatch):
    class Button(QPushButton):
        def __init__(self, label):
            super().__init__(label)
            self.site = controls.caller(2)

    first_made = {}

    def line(self, *arguments, make=outline.Line.__init__, **named):
        make(self, *arguments, **named)
        site = controls.caller(1)
        if self.follow and site[0] == dataclasses.__file__:  # a reworded copy
            site = first_made[self.follow]
        object.__setattr__(self, "site", site)
        if self.follow:
            first_made[self.follow] = site

    class Printing:
        def __init__(self, printer, parent):
            printer.setOutputFileName(str(tmp_path / "printed.pdf"))

        def exec(self):
            return True

    def report(window, title, lines, tell=error_display._show_notice):
        if title == error_display._BUG:
            made.faults.append(f"{made._doing}\n{lines[-1].note}")
        tell(window, title, lines)

    theme.follow_system()
    made = Tour(tmp_path, qtbot, *scenes)
    for name in ("HOME", "XDG_CONFIG_HOME", "CUPS_SERVER"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr("ui.launcher._HOME", tmp_path)
    monkeypatch.setattr(basic, "QPushButton", Button)
    monkeypatch.setattr(outline.Line, "__init__", line)
    monkeypatch.setattr(recovery, "QPrintDialog", Printing)
    monkeypatch.setattr(error_display, "_show_notice", report)
    # The shipped models, loaded once for all the windows.
    monkeypatch.setattr(analyse_cases, "analyser_for", lambda workspace: nullcontext(analyser))
    monkeypatch.setattr(os, "nice", lambda by: 0, raising=False)  # or a busy machine starves the analysis
    yield made
    made.clear()


def test_every_control_works_under_the_mouse(tour, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", tour.caught)
    tour.run()
    print(f"{len(tour.operated)} controls were operated")
    never = {
        "shown": sorted(each.__name__ for each in controls.widget_classes() - tour.classes),
        "made or clicked": sorted(controls.sites() - tour.sites),
        "usable": sorted(tour.seen - tour.operated),
    }
    found = [*tour.faults, *(f"Never {how}: {each}" for how, missed in never.items() for each in missed)]
    assert not found, "\n".join(found)
