# PyInstaller's recipe. `installer.bundle` runs it, and puts the icons into its work folder first.
import sys
from importlib.metadata import version
from pathlib import Path

from installer import FOLDER, ROOT, contents, inventory, libraries

work = Path(workpath).parent
found = Analysis(
    [FOLDER / "programs/window.py", FOLDER / "programs/command_line.py"],
    pathex=[str(ROOT)],
    binaries=contents.gpu_plugin(),
    datas=contents.data(),
    hiddenimports=contents.modules(),
    excludes=contents.unwanted_modules(),
    # As files, so that a user can replace them, as the LGPL asks.
    module_collection_mode={"psycopg": "py", "psycopg_binary": "py"},
)
files = [entry for entry in found.binaries + found.datas if contents.is_wanted(entry)]
if sys.platform == "linux":
    files = libraries.needed(files)
files = contents.without_loose_links(files)
inventory.write(work / inventory.FILE, found.pure + found.scripts, files)

modules = PYZ(found.pure)
icon = {"win32": str(work / "caselight.ico"), "darwin": str(work / "caselight.icns")}.get(sys.platform)


def program(name, left_out, console):
    scripts = [entry for entry in found.scripts if entry[0] not in left_out]
    # In UTF-8 mode a pipe on Windows, or a job without a locale, can take French and Korean.
    options = [("X utf8", None, "OPTION")]
    return EXE(modules, scripts, options, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


folder = COLLECT(
    # Qt's start-up hook would make the command line need a desktop's libraries.
    program("caselight-cli", ("window", "pyi_rth_pyside6"), console=True),
    program("caselight", ("command_line",), console=False),
    files,
    name="caselight",
    upx=False,
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Caselight.app",
        icon=icon,
        bundle_identifier="caselight",
        version=version("caselight"),
        info_plist={"CFBundleExecutable": "caselight", "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
