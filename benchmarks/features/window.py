"""The features of the window. Each workspace gets a process of its own, which prints a line of JSON a feature."""

import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import msgspec
import psutil
from msgspec.structs import replace

from app.case.states import CaseStatus, Stage
from app.operations import analyse_cases, import_records
from app.operations.export_formats import FORMATS
from app.reports.request import TITLES
from app.review.verbs import criteria, form
from app.settings import LabelledReaction, Product, Profile
from app.store import queue
from app.store.queue import QueueFilter
from benchmarks.features import inputs, workspaces
from benchmarks.features.driver import Driver
from benchmarks.features.timing import FAILED, Features, Time, Timing
from benchmarks.features.workspaces import ANALYSED, IMPORTS, SIGNED_PER, Site
from ui.dialogs.backgrounds import BackgroundsDialog
from ui.dialogs.backups import BackupsDialog
from ui.dialogs.code_wordings import CodeWordingsDialog
from ui.dialogs.dictionaries import DictionariesDialog
from ui.dialogs.export_options import ExportDialog
from ui.panels.case_tabs import CASE_TABS
from ui.window import Window

FEATURES = Features()
feature = FEATURES.add
START = "Start, unlock and open the window"
feature(START, national=True)(None)
_TURNS = 5
_FILTERS = {
    "Sort the inbox, by each column": [QueueFilter(order=each) for each in queue.ORDERS if each != queue.MOST_USEFUL],
    "Filter by status, seriousness or due date": [
        QueueFilter(CaseStatus.TO_REVIEW),
        QueueFilter(serious=True),
        QueueFilter(due_within=7),
    ],
    "Filter by part of a reaction": [QueueFilter(reaction=each) for each in ("convuls", "pyrexia", "e")],
    "Filter by part of a drug": [QueueFilter(drug=each) for each in ("vaccine 17", "ine 3", "vacc")],
    "Search for words": [QueueFilter(words=each) for each in ("guillain barre", "fever", "p")],
}


def timings(site: Site, pattern: str) -> Iterator[Timing]:
    if FEATURES.chosen(pattern, bool(site.server), bool(site.inserted)):
        program, pipe = [sys.executable, "-m", "benchmarks.features.start", site.place, pattern], subprocess.PIPE
        with subprocess.Popen(program, stdin=pipe, stdout=pipe, env=site.environment) as process:
            pickle.dump(site, process.stdin)
            process.stdin.close()
            yield from (msgspec.json.decode(line, type=Timing) for line in process.stdout)
        if process.returncode:
            sys.exit("The window failed.")


def run(driver: Driver, command: str) -> Callable[[], None]:
    return partial(driver.window.run, command)


def show_inbox(driver: Driver, wanted: QueueFilter, first: int = 0, count: int = 0) -> None:
    """With so many of its rows selected."""
    driver.wait(run(driver, "inbox"))
    driver.wait(partial(driver.window.queue.filters.choose, wanted))
    driver.wait(partial(driver.window.queue.table.select_rows, range(first, first + count)))


def edit(driver: Driver) -> None:
    review = driver.session.current
    driver.session.do(form.set_fields(review, review.items["patient"][0], {"initials": f"A{review.revision}"}, False))


def open_with_suggestions(driver: Driver) -> Iterator[int]:
    reviews = queue.reviews(driver.workspace, range(1, ANALYSED + 1))
    for review in [each for each in reviews if len(each.open_items) > 1 and not each.is_finished][:_TURNS]:
        driver.wait(partial(driver.session.open, review.number))
        yield review.number


for name, filters in _FILTERS.items():

    @feature(name, national=True)
    def _(driver: Driver, count: int, filters: list[QueueFilter] = filters) -> None:
        show_inbox(driver, QueueFilter())
        with driver.site.open() as colleague:
            for wanted in filters:
                workspaces.touch(colleague)
                driver.time(partial(driver.window.queue.filters.choose, wanted))


@feature("Scroll the inbox, and select all", national=True)
def _(driver: Driver, count: int) -> None:
    show_inbox(driver, QueueFilter())
    bar = (table := driver.window.queue.table).verticalScrollBar()
    for turn in range(_TURNS):
        driver.time(partial(bar.setValue, bar.maximum() * (turn + 1) // _TURNS))
    driver.time(table.selectAll)
    driver.time(table.clearSelection)


@feature("Open a case", national=True)
def _(driver: Driver, count: int) -> None:
    for number in range(1, 2 * _TURNS):
        driver.time(partial(driver.session.open, number))


@feature("Turn to each tab of a case")
def _(driver: Driver, count: int) -> None:
    next(open_with_suggestions(driver))
    for name in ("original", "source", "letters", *(each.name for each in reversed(CASE_TABS))):
        driver.time(partial(driver.session.tab_wanted.emit, name))


@feature("Accept a suggestion", national=True)
def _(driver: Driver, count: int) -> None:
    for _ in open_with_suggestions(driver):
        driver.wait(run(driver, "next"))
        driver.time(run(driver, "accept"))


@feature("Edit a field, and undo it", national=True)
def _(driver: Driver, count: int) -> None:
    for _ in open_with_suggestions(driver):
        driver.time(partial(edit, driver))
        driver.time(run(driver, "undo"))


@feature("Compare with a duplicate", national=True)
def _(driver: Driver, count: int) -> None:
    for review in queue.reviews(driver.workspace, range(ANALYSED, ANALYSED + 3)):
        driver.wait(partial(driver.session.open, workspaces.add_duplicate(driver.workspace, review)))
        driver.time(run(driver, "duplicates"))
        driver.wait(driver.close_dialogs)


@feature("Sign off, and open the next case", national=True)
def _(driver: Driver, count: int) -> None:
    numbers = workspaces.add_sendable(driver.site, driver.workspace, "one", 3)
    show_inbox(driver, QueueFilter(CaseStatus.TO_REVIEW))
    for number in numbers:
        driver.wait(partial(driver.session.open, number))
        driver.wait(lambda: driver.session.do(criteria.confirm(driver.session.current)))
        driver.time(run(driver, "sign_off"))
        if not driver.workspace.review(number).is_finished:
            driver.time(driver.confirm)


@feature("Overview", national=True)
def _(driver: Driver, count: int) -> None:
    driver.time(run(driver, "overview"))


@feature("Audit trail: show and search", national=True)
def _(driver: Driver, count: int) -> None:
    driver.time(run(driver, "audit"))
    for words in ("signed", "nobody", ""):
        driver.window.pages["audit"].search.setText(words)
        driver.time(driver.window.pages["audit"].search.returnPressed.emit)


@feature("Export the audit trail")
def _(driver: Driver, count: int) -> None:
    driver.time(partial(driver.window.pages["audit"].export, driver.site.output("audit.xlsx")))


@feature("Signals: screen all cases", national=True)
def _(driver: Driver, count: int) -> None:
    driver.wait(run(driver, "signals"))
    driver.time(driver.window.pages["signals"].controls.unreviewed.click)


@feature("Signals: restrict, and open a pair", national=True)
def _(driver: Driver, count: int) -> None:
    driver.wait(run(driver, "signals"))
    page = driver.window.pages["signals"]
    driver.time(partial(page.controls.sex.setCurrentIndex, 1))
    driver.time(partial(page.controls.words.setText, "pyrexia"))
    driver.time(partial(page.table.selectRow, 1))


@feature("Signals: load a background", 10, "reports")
def _(driver: Driver, count: int) -> None:
    driver.wait(run(driver, "inbox"))
    dialog = BackgroundsDialog(driver.session, lambda loaded: None)
    driver.time(partial(dialog.load, [driver.site.file("faers.zip", inputs.faers, count)]))


def preview(driver: Driver, kind: str, timed: Callable[..., object]) -> None:
    page = driver.window.pages["reports"]

    def choose() -> None:
        page.kinds.choose(kind)
        driver.window.run("reports")

    page.since.textEdited.emit("")
    for field in (page.since, page.until):
        field.clear()
    timed(choose, lambda: not page.is_counting)


for kind, title in TITLES.items():
    feature(f"Report: preview of {title.lower()}", SIGNED_PER, "signed cases", national=kind != "compliance")(
        lambda driver, _, kind=kind: preview(driver, kind, driver.time)
    )

for suffix in ("xlsx", "pdf"):

    @feature(f"Report: line listing, as {suffix}", SIGNED_PER, "signed cases")
    def _(driver: Driver, count: int, suffix: str = suffix) -> None:
        preview(driver, "listing", driver.wait)
        page = driver.window.pages["reports"]
        driver.time(partial(page.write, page.preview.report, driver.site.output(f"report.{suffix}")))


@feature("Open the export dialog", national=True)
def _(driver: Driver, count: int) -> None:
    show_inbox(driver, QueueFilter())
    driver.time(run(driver, "export"))
    driver.time(driver.dialog(ExportDialog).draft.click)


for name, written in FORMATS.items():

    @feature(f"Export {written.title}", SIGNED_PER, "signed cases")
    def _(driver: Driver, count: int, name: str = name) -> None:
        show_inbox(driver, QueueFilter())
        driver.wait(run(driver, "export"))
        (dialog := driver.dialog(ExportDialog)).format.setCurrentIndex(list(FORMATS).index(name))
        dialog.target.setText(str(driver.site.output(name + FORMATS[name].suffix)))
        driver.time(driver.confirm)


@feature("Import acknowledgements", SIGNED_PER, "answers")
def _(driver: Driver, count: int) -> None:
    driver.time(
        partial(driver.window.files.receive, [workspaces.acknowledgement(driver.site, driver.workspace)], None, None)
    )


def several(driver: Driver, command: str) -> None:
    driver.window.run(command)
    driver.confirm()


@feature("Assign several cases", 50, "cases")
def _(driver: Driver, count: int) -> None:
    show_inbox(driver, QueueFilter(order="number"), ANALYSED, count)
    driver.time(partial(several, driver, "assign"))


@feature("Sign off several cases", 100, "cases")
def _(driver: Driver, count: int) -> None:
    """Those with a sign of seriousness are left out, once they have been checked."""
    analyse(
        driver, workspaces.add_sendable(driver.site, driver.workspace, "several", count), driver.wait, Stage.WAITING
    )
    show_inbox(driver, QueueFilter(order="number", reverse=True), 0, count)
    driver.time(partial(several, driver, "sign_off"))


@feature("Mark several cases as submitted", 100, "cases")
def _(driver: Driver, count: int) -> None:
    workspaces.add_signed(driver.site, driver.workspace, "submitted", count)
    show_inbox(driver, QueueFilter(order="number", reverse=True), 0, count)
    driver.time(partial(several, driver, "submit"))


@feature("Back up", local=True)
def _(driver: Driver, count: int) -> None:
    driver.wait(run(driver, "backups"))
    driver.time(next(iter(driver.dialog(BackupsDialog).acts.values())))


@feature("Verify")
def _(driver: Driver, count: int) -> None:
    driver.time(run(driver, "verify"))


def has_none(driver: Driver, *stages: Stage) -> Callable[[], bool]:
    """It asks the database only after a step of the analysis, so as not to be in its way."""
    left = [True]

    def look() -> None:
        left[0] = left[0] and any(map(queue.counts(driver.workspace, "stage").get, stages))

    driver.window.analysis_progress.stepped.connect(lambda _: left[0] and look())
    return lambda: not left[0]


def analyse(driver: Driver, numbers: Sequence[int], timed: Callable[..., object], *stages: Stage) -> None:
    driver.wait(partial(driver.session.open, 1))
    analyse_cases.analyse_again(driver.workspace, numbers)
    done = has_none(driver, *stages)
    with driver.analysing():
        timed(lambda: None, done)


feature("Triage", 10, "cases")(
    lambda driver, n: analyse(driver, range(driver.site.size - n, driver.site.size), driver.time, Stage.WAITING)
)
feature("Triage and analyse", 200, "cases")(
    lambda driver, count: analyse(driver, range(ANALYSED, ANALYSED + count), driver.time, Stage.WAITING, Stage.TRIAGED)
)


@feature("Open and edit a case during the analysis", national=True)
def _(driver: Driver, count: int) -> None:
    analyse_cases.analyse_again(driver.workspace, range(ANALYSED + 1, driver.site.size))
    with driver.analysing():
        for number in range(1, _TURNS + 1):
            driver.time(partial(driver.session.open, number), lambda: True)
            driver.time(partial(edit, driver), lambda: True)


def long_narrative(driver: Driver, count: int) -> int:
    text = inputs.long_text(driver.site.shared, 1000 * count)
    last = driver.workspace.review(queue.with_status(driver.workspace, None)[-1])
    if last.imported.narrative == text:
        return last.number
    number, done = import_records.new_case(driver.workspace, text), has_none(driver, Stage.WAITING, Stage.TRIAGED)
    with driver.analysing():
        driver.wait(until=done)
    return number


@feature("Open a long narrative", 40, "thousand characters")
def _(driver: Driver, count: int) -> None:
    driver.time(partial(driver.session.open, long_narrative(driver, count)))


@feature("Accept and undo in a long narrative", 40, "thousand characters")
def _(driver: Driver, count: int) -> None:
    driver.wait(partial(driver.session.open, long_narrative(driver, count)))
    for _ in range(3):
        driver.wait(run(driver, "next"))
        driver.time(run(driver, "accept"))
        driver.time(run(driver, "undo"))
    driver.wait(partial(driver.session.open, 1))


def change_settings(driver: Driver, **changes: object) -> None:
    seen = driver.workspace.settings
    driver.window.workspace_commands.save_settings(replace(seen, **changes), seen)


@feature("Change a product's label")
def _(driver: Driver, count: int) -> None:
    product = Product(("Vaccine 59",))
    driver.wait(partial(change_settings, driver, products=(product,)))
    labelled = replace(product, label_version="2", reactions=(LabelledReaction("Pyrexia"),))
    driver.time(partial(change_settings, driver, products=(labelled,)))


@feature("Change the deadlines")
def _(driver: Driver, count: int) -> None:
    driver.time(partial(change_settings, driver, profile=Profile("Stricter", 7, 10, 10, 60)))


def load_dictionary(driver: Driver, timed: Callable[..., object]) -> None:
    if not driver.session.coder.dictionaries("reaction"):
        terms = driver.site.shared / "coding/terms.txt"
        timed(partial(DictionariesDialog(driver.session).editor.load, "reaction", terms))
        driver.wait(driver.close_dialogs)


feature("Coding: load 15,000 terms, and code all cases")(lambda driver, _: load_dictionary(driver, driver.time))


@feature("Coding: list the wordings, search, and settle one")
def _(driver: Driver, count: int) -> None:
    load_dictionary(driver, driver.wait)
    driver.time(run(driver, "wordings"))
    chooser = driver.dialog(CodeWordingsDialog).chooser
    for words in ("felt sick", "sore arm", "rash"):
        driver.time(partial(chooser.search.setText, words))
    driver.time(partial(chooser.chosen.emit, chooser.shown[0]))


for title, (name, write, per) in IMPORTS.items():

    @feature(f"Import {title}", per, "reports")
    def _(driver: Driver, count: int, file: tuple = (name, write)) -> None:
        path, before = driver.site.file(*file, count), sum(queue.counts(driver.workspace).values())
        driver.session.coding.close()  # it would go on to code the new cases

        driver.time(partial(driver.window.files.take, [path]))
        driver.time(driver.confirm, goes_on=True)
        assert sum(queue.counts(driver.workspace).values()) > before + 0.9 * count
        workspaces.skip_analysis(driver.workspace)


def work_through(window: Window, site: Site, pattern: str, shown_at: float, processor: float) -> None:
    """A feature that fails says why, and the others go on."""
    started, driver = Time(shown_at - psutil.Process().create_time(), processor), Driver(site, window)
    driver.wait(until=lambda: window.session.confident < 1)
    for each in FEATURES.chosen(pattern, bool(site.server), bool(site.inserted)):
        try:
            if each.run:
                each.run(driver, each.count(site.size))
            result = driver.result(each.name) if each.run else Timing(START, started)
        except Exception:
            traceback.print_exc()
            driver.recover()
            result = Timing(each.name, FAILED)
        print(msgspec.json.encode(result).decode(), flush=True)
