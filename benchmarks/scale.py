"""Times a national centre's workspace: python -m benchmarks.scale ../shared FOLDER 200000

The reports are the corpora's VAERS narratives, each with an id, a date, a patient, a vaccine and its coded terms.
"""

import csv
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from app.io import jsonl
from app.operations import analyse_cases, import_records
from app.review.verbs import form
from app.store import queue
from app.store.workspace import Workspace
from ui import theme
from ui.window import Window

FILTERS = {
    **{f"order by {order}": queue.QueueFilter("to_review", order=order) for order in queue.ORDERS},
    "possibly serious": queue.QueueFilter("to_review", serious=True),
    "reaction filter": queue.QueueFilter("to_review", reaction="convuls"),
    "drug filter": queue.QueueFilter("to_review", drug="vaccine 17"),
    "drug filter that all match": queue.QueueFilter("to_review", drug="vacc"),
    "search, rare words": queue.QueueFilter("to_review", words="guillain barre"),
    "search, common word": queue.QueueFilter("to_review", words="fever"),
    "search, one letter": queue.QueueFilter("to_review", words="p"),
}


def write_reports(shared: Path, target: Path, count: int) -> None:
    chance = random.Random(1)
    reports = chain.from_iterable(jsonl.read(shared / "corpora/vaers.train.jsonl.gz") for _ in cycle([0]))
    with target.open("w", newline="", encoding="utf-8") as file:
        sheet = csv.writer(file)
        sheet.writerow(["Case id", "Date received", "Age", "Sex", "Suspect drug", "Reaction", "Narrative"])
        for number, report in enumerate(islice(reports, count)):
            day = f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            patient = (chance.randint(1, 95), chance.choice("FM"))
            terms = "; ".join(report.get("terms", []))
            sheet.writerow([f"N{number}", day, *patient, f"Vaccine {chance.randrange(60)}", terms, report["text"]])


def command(name: str, count: int, *arguments: object, meanwhile: Callable[[], object] | None = None) -> None:
    """With `meanwhile`, the command is stopped once that returns, and only its memory is told."""
    started = time.perf_counter()
    program = [Path(sys.executable).with_name("caselight-cli"), *map(str, arguments)]
    process = subprocess.Popen(program, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if meanwhile:
        meanwhile()
        process.terminate()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status and not meanwhile:
        sys.exit(f"The command for “{name}” failed.")
    rate = "" if meanwhile else f"{seconds:7.1f} s {count / seconds:7.0f} a second,"
    print(f"{name:40} {rate} {usage.ru_maxrss / 1024:5.0f} MB", flush=True)


def follow_analysis(workspace: Workspace) -> None:
    """Times the triage of all that waits, and then half a minute of extraction."""
    started, waiting = time.perf_counter(), queue.counts(workspace, "stage").get("waiting", 0)
    while (before := queue.counts(workspace, "stage")).get("waiting"):
        time.sleep(1)
    print(f"{'triage':40} {waiting / (time.perf_counter() - started):7.0f} a second", flush=True)
    time.sleep(30)
    extracted = queue.counts(workspace, "stage")["analysed"] - before.get("analysed", 0)
    print(f"{'extraction, riskiest first':40} {extracted / 30:7.1f} a second", flush=True)


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{name:40} {1000 * (time.perf_counter() - started):7.0f} ms", flush=True)


def settle(seconds: float) -> None:
    """Lets the window's own background work run, as it would between two keys."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def repeated(name: str, act: Callable[[int], object], times: int = 20) -> None:
    """Each time includes painting the result."""
    taken = []
    for turn in range(times):
        started = time.perf_counter()
        act(turn)
        QApplication.processEvents()
        taken.append(1000 * (time.perf_counter() - started))
        settle(0.2)
    print(f"{name:40} {median(taken):7.0f} ms, at worst {max(taken):.0f}", flush=True)


def session(window: Window, state: str) -> None:
    def edit(turn: int) -> None:
        review = window.session.current
        window.session.do(form.set_fields(review, review.items["patient"][0], {"initials": f"{state}{turn}"}))

    repeated(f"open a case, {state}", lambda turn: window.session.open(window.queue.numbers[turn]))
    repeated(f"edit, {state}", edit)
    window.run("inbox")
    table, bar = window.queue.table, window.queue.table.verticalScrollBar()
    repeated(f"scroll the inbox, {state}", lambda turn: bar.setValue(bar.maximum() * turn // 20))
    repeated(f"select all, {state}", lambda turn: table.clearSelection() if turn % 2 else table.selectAll(), 6)
    for name, wanted in FILTERS.items():
        repeated(f"{name}, {state}", lambda turn, wanted=wanted: window.queue.filters.choose(wanted), 5)


def long_narratives(workspace: Workspace, window: Window, shared: Path) -> None:
    text = " ".join(each["text"] for each in jsonl.read(shared / "corpora/vaers_modern.dev.jsonl.gz"))
    with analyse_cases.analyser_for(workspace) as analyser:
        list(analyser.analyse([text[:500]]))
        for length in (10_000, 100_000):
            number = import_records.new_case(workspace, text[:length])
            with timed(f"analyse {length:,} characters"):
                list(islice(analyse_cases.analyse(workspace, analyser, lambda number=number: number), 2))
            with timed(f"open {length:,} characters"):
                window.session.open(number)
                QApplication.processEvents()
            bar = window.narrative.verticalScrollBar()
            repeated(f"scroll {length:,} characters", lambda turn, bar=bar: bar.setValue(bar.maximum() * turn // 20))
            window.run("next")
            repeated(f"accept in {length:,} characters", lambda turn: window.run("accept"), 5)


def at_the_session(workspace: Workspace, state: str) -> Window:
    with timed("open the window"):
        window = Window(workspace)
        window.show()
        QApplication.processEvents()
    settle(3)  # until the models are loaded and at work
    session(window, state)
    window.stop()
    return window


def main(shared: Path, folder: Path, count: int) -> None:
    os.environ["CASELIGHT_PASSPHRASE"] = "for the benchmark"
    folder.mkdir(parents=True)
    write_reports(shared, reports := folder / "reports.csv", count)
    command("import and backup", count, "import", "-w", folder, "--no-analyse", "--day-zero", "received", reports)
    # Before the window is opened, since a command's peak of memory starts from this program's.
    for kind in ("e2b-r3", "xlsx"):
        command(f"export {kind}", count, "export", "-w", folder, "--draft", "--format", kind, "-o", folder / kind)
        (folder / kind).unlink()
    with timed("unlock"):
        workspace = Workspace(folder, create=True)
    with workspace:
        command("analysis", count, "analyse-queue", "-w", folder, meanwhile=lambda: follow_analysis(workspace))
        application = QApplication([])
        theme.follow_system()
        at_the_session(workspace, "during extraction").close()
        analyse_cases.analyse_again(workspace, range(1, min(count, 20_000)))
        long_narratives(workspace, at_the_session(workspace, "during triage"), shared)
        application.closeAllWindows()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
