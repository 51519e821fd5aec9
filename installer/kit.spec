# PyInstaller's recipe for the training kit. `installer.kit` runs it.
import sys
from pathlib import Path

from installer import FOLDER, contents, inventory, kit, libraries

found = Analysis(
    [FOLDER / "programs/train.py"],
    datas=kit.data(),
    hiddenimports=kit.standard_modules(),
    excludes=kit.excluded_modules(),
)
files = found.binaries + found.datas
if sys.platform == "linux":
    # Each package finds its own libraries, and a link in the top folder would give them a wrong origin.
    files = libraries.needed([entry for entry in files if entry[2] != "SYMLINK"])
owners = kit.packages() | contents.ALWAYS
inventory.write(Path(workpath).parent / inventory.FILE, found.pure + found.scripts, files, owners)

# In UTF-8 mode a pipe on Windows, or a job without a locale, can take French and Korean.
options = [("X utf8", None, "OPTION")]
program = EXE(PYZ(found.pure), found.scripts, options, exclude_binaries=True, name=kit.PROGRAM, upx=False)
COLLECT(program, files, name=kit.PROGRAM, upx=False)
