from PySide6.QtGui import QColor

from app.operations import analyse_cases
from app.operations.import_files import import_paths
from tests.app.intake.test_scans import page, saved
from ui import theme
from ui.panels.originals import OriginalsPage


def test_a_selected_value_is_lit_on_its_page_which_is_shown_upright(workspace, analyser, sit_down, qtbot, tmp_path):
    empty, second = page([], (300, 900)), page(["She took warfarin 5 mg daily.", "She had a rash."], (520, 260))
    fax = saved(empty, "TIFF", save_all=True, append_images=[second.rotate(90, expand=True)])
    (tmp_path / "fax.tif").write_bytes(fax)
    (tmp_path / "empty.png").write_bytes(saved(empty))
    import_paths(workspace, [tmp_path / "fax.tif", tmp_path / "empty.png"])
    list(analyse_cases.analyse(workspace, analyser))
    officer = sit_down(workspace)
    session = officer.window.session
    session.open(1)
    officer.press("F7")
    pages = officer.window.findChild(OriginalsPage).pages
    session.select(next(span for span in officer.review.spans.by_id.values() if span.words == "warfarin"))
    qtbot.waitUntil(lambda: 1 in pages.drawn)
    (lit,) = pages.lit_in_view()
    assert pages.viewport().rect().contains(lit.toRect()) and lit.width() > 2 * lit.height()
    shown = pages.viewport().grab(lit.toRect()).toImage()
    colours = [QColor(shown.pixel(x, shown.height() // 2)) for x in range(shown.width())]
    assert theme.colour("marker") in colours and min(each.lightness() for each in colours[4:-4]) < 40
    session.select()
    assert not pages.lit_in_view()

    session.open(2)
    qtbot.waitUntil(pages.isVisible)  # a scan without text opens on its picture
