"""What makes a build fail."""

import shutil
import sys
from pathlib import Path

import numpy
import pytest

pytest.importorskip("PyInstaller", reason="install the bundle extra")

import resources
from installer import BuildError, bundle, contents, download, inventory, libraries, notices


def test_an_archive_of_350_mb_is_refused(tmp_path):
    with (archive := tmp_path / "caselight.tar.gz").open("wb") as file:
        file.truncate(350_000_000)
    with pytest.raises(BuildError, match="must stay under 350"):
        download.check_size(archive, bundle.MOST_BYTES)


def test_a_file_of_no_known_package_is_refused(tmp_path):
    (stray := tmp_path / "libstray.so").touch()
    with pytest.raises(BuildError, match="belongs to no known package"):
        inventory.write(tmp_path / "inventory.json", [], [(stray.name, str(stray), "BINARY")])


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("objdump"), reason="needs Linux and objdump")
def test_a_library_that_neither_the_bundle_nor_every_desktop_has_is_missed():
    from PySide6.QtCore import QLibraryInfo

    plugin = f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)}/platforms/libqxcb.so"
    with pytest.raises(BuildError, match=r"libqxcb\.so needs libQt6XcbQpa"):
        libraries.needed([("PySide6/Qt/plugins/platforms/libqxcb.so", plugin, "BINARY")])


def test_the_manual_goes_in_where_help_looks_for_it():
    inside = {Path(folder, Path(file).name) for file, folder in contents.data()}
    wanted = {path.relative_to(resources.FOLDER.parent) for path in resources.DOCS.rglob("*.*")}
    assert Path("docs/images/review.png") in wanted <= inside
    assert "markdown_it" not in contents.unwanted_modules()


def test_the_models_for_scans_go_in_with_their_notices_and_without_opencv(tmp_path):
    data = [
        (str(Path(folder, Path(file).name)), file, "DATA") for file, folder in contents.data() if "rapidocr" in folder
    ]
    assert sum(name.endswith(".onnx") for name, _, _ in data) == 2
    assert {"rapidocr", "cv2", "shapely", "omegaconf"} <= set(contents.unwanted_modules())
    own = ("resources/demo.csv", str(resources.DEMO), "DATA")
    binary = ("numpy/core.so", numpy._core._multiarray_umath.__file__, "EXTENSION")
    inventory.write(tmp_path / "inventory.json", [], [own, binary, *data])
    assert "copyright\nBaidu" in notices.notices(inventory.read(tmp_path / "inventory.json"))


@pytest.mark.parametrize(
    ("folder", "kept", "dropped"),
    [
        ("onnxruntime/capi", ["onnxruntime_pybind11_state.pyd"], ["onnxruntime.dll", "libonnxruntime.so.1"]),
        ("PySide6/translations", ["qtbase_fr.qm", "qtbase_ko.qm"], ["qtbase_de.qm", "qt_help_fr.qm"]),
        ("PySide6/Qt/translations", ["qtbase_fr.qm", "qtbase_ko.qm"], ["qtbase_de.qm"]),
        ("babel/locale-data", ["root.dat", "en_001.dat", "fr.dat", "ko.dat", "LICENSE.unicode"], ["de.dat", "kok.dat"]),
    ],
)
def test_what_nothing_loads_stays_out(folder, kept, dropped):
    assert [name for name in kept + dropped if contents.is_wanted((str(Path(folder, name)), "", "DATA"))] == kept
