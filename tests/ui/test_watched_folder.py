from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from app.operations import watch_folder
from app.store import queue


def test_files_arrive_while_the_officer_types_and_nothing_opens(
    analysed, workspace, sit_down, qtbot, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr("app.intake.watched_files.SETTLE", 0.01)
    analysed("Rash after cefaclor.")
    officer, folder = sit_down(workspace), tmp_path_factory.mktemp("watched")
    window = officer.window
    window.run("settings")
    officer.dialog.watched.setText(str(folder))
    officer.dialog.accept()
    officer.wait()
    (folder / "letter.txt").write_text("Hives after ibuprofen.")
    (folder / "broken.pdf").write_text("No PDF.")
    window.queue.search.setFocus()
    officer.type("cefa")
    qtbot.waitUntil(lambda: window.watch.task.trigger() or window.watch.isVisible(), timeout=60_000)
    assert (officer.dialog, QApplication.focusWidget(), window.queue.search.text()) == (
        None,
        window.queue.search,
        "cefa",
    )
    assert (sum(queue.counts(workspace, "stage").values()), window.watch.button.text()) == (
        2,
        "Watched folder: 1 failed",
    )
    officer.click(window.watch.button, QPoint(8, 8))
    assert [line.text for line in officer.dialog.outline.lines] == ["broken.pdf"]
    officer.dialog.accept()
    assert (window.watch.isVisible(), watch_folder.notices(workspace).failures) == (False, [])
