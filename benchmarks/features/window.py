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


def run(desk: Driver, command: str) -> Callable[[], None]:
    return partial(desk.window.run, command)


def show_inbox(desk: Driver, wanted: QueueFilter, first: int = 0, count: int = 0) -> None:
    """With so many of its rows selected."""
    desk.wait(run(desk, "inbox"))
    desk.wait(partial(desk.window.queue.filters.choose, wanted))
    desk.wait(partial(desk.window.queue.table.select_rows, range(first, first + count)))


def edit(desk: Driver) -> None:
    review = desk.session.current
    desk.session.do(form.set_fields(review, review.items["patient"][0], {"initials": f"A{review.revision}"}, False))


def open_with_suggestions(desk: Driver) -> Iterator[int]:
    reviews = queue.reviews(desk.workspace, range(1, ANALYSED + 1))
    for review in [each for each in reviews if len(each.open_items) > 1 and not each.is_finished][:_TURNS]:
        desk.wait(partial(desk.session.open, review.number))
        yield review.number


for name, filters in _FILTERS.items():

    @feature(name, national=True)
    def _(desk: Driver, count: int, filters: list[QueueFilter] = filters) -> None:
        show_inbox(desk, QueueFilter())
        with desk.site.open() as colleague:
            for wanted in filters:
                workspaces.touch(colleague)
                desk.time(partial(desk.window.queue.filters.choose, wanted))


@feature("Scroll the inbox, and select all", national=True)
def _(desk: Driver, count: int) -> None:
    show_inbox(desk, QueueFilter())
    bar = (table := desk.window.queue.table).verticalScrollBar()
    for turn in range(_TURNS):
        desk.time(partial(bar.setValue, bar.maximum() * (turn + 1) // _TURNS))
    desk.time(table.selectAll)
    desk.time(table.clearSelection)


@feature("Open a case", national=True)
def _(desk: Driver, count: int) -> None:
    for number in range(1, 2 * _TURNS):
        desk.time(partial(desk.session.open, number))


@feature("Turn to each tab of a case")
def _(desk: Driver, count: int) -> None:
    next(open_with_suggestions(desk))
    for name in ("original", "source", "letters", *(each.name for each in reversed(CASE_TABS))):
        desk.time(partial(desk.session.tab_wanted.emit, name))


@feature("Accept a suggestion", national=True)
def _(desk: Driver, count: int) -> None:
    for _ in open_with_suggestions(desk):
        desk.wait(run(desk, "next"))
        desk.time(run(desk, "accept"))


@feature("Edit a field, and undo it", national=True)
def _(desk: Driver, count: int) -> None:
    for _ in open_with_suggestions(desk):
        desk.time(partial(edit, desk))
        desk.time(run(desk, "undo"))


@feature("Compare with a duplicate", national=True)
def _(desk: Driver, count: int) -> None:
    for review in queue.reviews(desk.workspace, range(ANALYSED, ANALYSED + 3)):
        desk.wait(partial(desk.session.open, workspaces.add_duplicate(desk.workspace, review)))
        desk.time(run(desk, "duplicates"))
        desk.wait(desk.close_dialogs)


@feature("Sign off, and open the next case", national=True)
def _(desk: Driver, count: int) -> None:
    numbers = workspaces.add_sendable(desk.site, desk.workspace, "one", 3)
    show_inbox(desk, QueueFilter(CaseStatus.TO_REVIEW))
    for number in numbers:
        desk.wait(partial(desk.session.open, number))
        desk.wait(lambda: desk.session.do(criteria.confirm(desk.session.current)))
        desk.time(run(desk, "sign_off"))
        if not desk.workspace.review(number).is_finished:
            desk.time(desk.confirm)


@feature("Overview", national=True)
def _(desk: Driver, count: int) -> None:
    desk.time(run(desk, "overview"))


@feature("Audit trail: show and search", national=True)
def _(desk: Driver, count: int) -> None:
    desk.time(run(desk, "audit"))
    for words in ("signed", "nobody", ""):
        desk.window.pages["audit"].search.setText(words)
        desk.time(desk.window.pages["audit"].search.returnPressed.emit)


@feature("Export the audit trail")
def _(desk: Driver, count: int) -> None:
    desk.time(partial(desk.window.pages["audit"].export, desk.site.output("audit.xlsx")))


@feature("Signals: screen all cases", national=True)
def _(desk: Driver, count: int) -> None:
    desk.wait(run(desk, "signals"))
    desk.time(desk.window.pages["signals"].controls.unreviewed.click)


@feature("Signals: restrict, and open a pair", national=True)
def _(desk: Driver, count: int) -> None:
    desk.wait(run(desk, "signals"))
    page = desk.window.pages["signals"]
    desk.time(partial(page.controls.sex.setCurrentIndex, 1))
    desk.time(partial(page.controls.words.setText, "pyrexia"))
    desk.time(partial(page.table.selectRow, 1))


@feature("Signals: load a background", 10, "reports")
def _(desk: Driver, count: int) -> None:
    desk.wait(run(desk, "inbox"))
    dialog = BackgroundsDialog(desk.session, lambda loaded: None)
    desk.time(partial(dialog.load, [desk.site.file("faers.zip", inputs.faers, count)]))


def preview(desk: Driver, kind: str, timed: Callable[..., object]) -> None:
    page = desk.window.pages["reports"]

    def choose() -> None:
        page.kinds.choose(kind)
        desk.window.run("reports")

    page.since.textEdited.emit("")
    for field in (page.since, page.until):
        field.clear()
    timed(choose, lambda: not page.is_counting)


for kind, title in TITLES.items():
    feature(f"Report: preview of {title.lower()}", SIGNED_PER, "signed cases", national=kind != "compliance")(
        lambda desk, _, kind=kind: preview(desk, kind, desk.time)
    )

for suffix in ("xlsx", "pdf"):

    @feature(f"Report: line listing, as {suffix}", SIGNED_PER, "signed cases")
    def _(desk: Driver, count: int, suffix: str = suffix) -> None:
        preview(desk, "listing", desk.wait)
        page = desk.window.pages["reports"]
        desk.time(partial(page.write, page.preview.report, desk.site.output(f"report.{suffix}")))


@feature("Open the export dialog", national=True)
def _(desk: Driver, count: int) -> None:
    show_inbox(desk, QueueFilter())
    desk.time(run(desk, "export"))
    desk.time(desk.dialog(ExportDialog).draft.click)


for name, written in FORMATS.items():

    @feature(f"Export {written.title}", SIGNED_PER, "signed cases")
    def _(desk: Driver, count: int, name: str = name) -> None:
        show_inbox(desk, QueueFilter())
        desk.wait(run(desk, "export"))
        (dialog := desk.dialog(ExportDialog)).format.setCurrentIndex(list(FORMATS).index(name))
        dialog.target.setText(str(desk.site.output(name + FORMATS[name].suffix)))
        desk.time(desk.confirm)


@feature("Import acknowledgements", SIGNED_PER, "answers")
def _(desk: Driver, count: int) -> None:
    desk.time(partial(desk.window.files.receive, [workspaces.acknowledgement(desk.site, desk.workspace)], None, None))


def several(desk: Driver, command: str) -> None:
    desk.window.run(command)
    desk.confirm()


@feature("Assign several cases", 50, "cases")
def _(desk: Driver, count: int) -> None:
    show_inbox(desk, QueueFilter(order="number"), ANALYSED, count)
    desk.time(partial(several, desk, "assign"))


@feature("Sign off several cases", 100, "cases")
def _(desk: Driver, count: int) -> None:
    """Those with a sign of seriousness are left out, once they have been checked."""
    analyse(desk, workspaces.add_sendable(desk.site, desk.workspace, "several", count), desk.wait, Stage.WAITING)
    show_inbox(desk, QueueFilter(order="number", reverse=True), 0, count)
    desk.time(partial(several, desk, "sign_off"))


@feature("Mark several cases as submitted", 100, "cases")
def _(desk: Driver, count: int) -> None:
    workspaces.add_signed(desk.site, desk.workspace, "submitted", count)
    show_inbox(desk, QueueFilter(order="number", reverse=True), 0, count)
    desk.time(partial(several, desk, "submit"))


@feature("Back up", local=True)
def _(desk: Driver, count: int) -> None:
    desk.wait(run(desk, "backups"))
    desk.time(next(iter(desk.dialog(BackupsDialog).acts.values())))


@feature("Verify")
def _(desk: Driver, count: int) -> None:
    desk.time(run(desk, "verify"))


def has_none(desk: Driver, *stages: Stage) -> Callable[[], bool]:
    """It asks the database only after a step of the analysis, so as not to be in its way."""
    left = [True]

    def look() -> None:
        left[0] = left[0] and any(map(queue.counts(desk.workspace, "stage").get, stages))

    desk.window.analysis_progress.stepped.connect(lambda _: left[0] and look())
    return lambda: not left[0]


def analyse(desk: Driver, numbers: Sequence[int], timed: Callable[..., object], *stages: Stage) -> None:
    desk.wait(partial(desk.session.open, 1))
    analyse_cases.analyse_again(desk.workspace, numbers)
    done = has_none(desk, *stages)
    with desk.analysing():
        timed(lambda: None, done)


feature("Triage", 10, "cases")(
    lambda desk, n: analyse(desk, range(desk.site.size - n, desk.site.size), desk.time, Stage.WAITING)
)
feature("Triage and analyse", 200, "cases")(
    lambda desk, count: analyse(desk, range(ANALYSED, ANALYSED + count), desk.time, Stage.WAITING, Stage.TRIAGED)
)


@feature("Open and edit a case during the analysis", national=True)
def _(desk: Driver, count: int) -> None:
    analyse_cases.analyse_again(desk.workspace, range(ANALYSED + 1, desk.site.size))
    with desk.analysing():
        for number in range(1, _TURNS + 1):
            desk.time(partial(desk.session.open, number), lambda: True)
            desk.time(partial(edit, desk), lambda: True)


def long_narrative(desk: Driver, count: int) -> int:
    text = inputs.long_text(desk.site.shared, 1000 * count)
    last = desk.workspace.review(queue.with_status(desk.workspace, None)[-1])
    if last.imported.narrative == text:
        return last.number
    number, done = import_records.new_case(desk.workspace, text), has_none(desk, Stage.WAITING, Stage.TRIAGED)
    with desk.analysing():
        desk.wait(until=done)
    return number


@feature("Open a long narrative", 40, "thousand characters")
def _(desk: Driver, count: int) -> None:
    desk.time(partial(desk.session.open, long_narrative(desk, count)))


@feature("Accept and undo in a long narrative", 40, "thousand characters")
def _(desk: Driver, count: int) -> None:
    desk.wait(partial(desk.session.open, long_narrative(desk, count)))
    for _ in range(3):
        desk.wait(run(desk, "next"))
        desk.time(run(desk, "accept"))
        desk.time(run(desk, "undo"))
    desk.wait(partial(desk.session.open, 1))


def change_settings(desk: Driver, **changes: object) -> None:
    seen = desk.workspace.settings
    desk.window.upkeep.save_settings(replace(seen, **changes), seen)


@feature("Change a product's label")
def _(desk: Driver, count: int) -> None:
    product = Product(("Vaccine 59",))
    desk.wait(partial(change_settings, desk, products=(product,)))
    labelled = replace(product, label_version="2", reactions=(LabelledReaction("Pyrexia"),))
    desk.time(partial(change_settings, desk, products=(labelled,)))


@feature("Change the deadlines")
def _(desk: Driver, count: int) -> None:
    desk.time(partial(change_settings, desk, profile=Profile("Stricter", 7, 10, 10, 60)))


def load_dictionary(desk: Driver, timed: Callable[..., object]) -> None:
    if not desk.session.coder.dictionaries("reaction"):
        terms = desk.site.shared / "coding/terms.txt"
        timed(partial(DictionariesDialog(desk.session).editor.load, "reaction", terms))
        desk.wait(desk.close_dialogs)


feature("Coding: load 15,000 terms, and code all cases")(lambda desk, _: load_dictionary(desk, desk.time))


@feature("Coding: list the wordings, search, and settle one")
def _(desk: Driver, count: int) -> None:
    load_dictionary(desk, desk.wait)
    desk.time(run(desk, "wordings"))
    chooser = desk.dialog(CodeWordingsDialog).chooser
    for words in ("felt sick", "sore arm", "rash"):
        desk.time(partial(chooser.search.setText, words))
    desk.time(partial(chooser.chosen.emit, chooser.shown[0]))


for title, (name, write, per) in IMPORTS.items():

    @feature(f"Import {title}", per, "reports")
    def _(desk: Driver, count: int, file: tuple = (name, write)) -> None:
        path, before = desk.site.file(*file, count), sum(queue.counts(desk.workspace).values())
        desk.session.coding.close()  # it would go on to code the new cases

        desk.time(partial(desk.window.files.take, [path]))
        desk.time(desk.confirm, goes_on=True)
        assert sum(queue.counts(desk.workspace).values()) > before + 0.9 * count
        workspaces.skip_analysis(desk.workspace)


def work_through(window: Window, site: Site, pattern: str, shown_at: float, processor: float) -> None:
    """A feature that fails says why, and the others go on."""
    started, desk = Time(shown_at - psutil.Process().create_time(), processor), Driver(site, window)
    desk.wait(until=lambda: window.session.confident < 1)
    for each in FEATURES.chosen(pattern, bool(site.server), bool(site.inserted)):
        try:
            if each.run:
                each.run(desk, each.count(site.size))
            result = desk.result(each.name) if each.run else Timing(START, started)
        except Exception:
            traceback.print_exc()
            desk.recover()
            result = Timing(each.name, FAILED)
        print(msgspec.json.encode(result).decode(), flush=True)
