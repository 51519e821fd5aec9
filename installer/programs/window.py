"""The frozen `caselight`."""

import ctypes
import multiprocessing
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # The GPU's process is this same program, and must not get as far as a window.
    multiprocessing.freeze_support()
    if sys.platform == "linux":
        # A desktop that was set up in another language may have no Korean font, and no way to fetch one.
        fonts = Path(__file__).with_name("fonts")
        ctypes.CDLL("libfontconfig.so.1").FcConfigAppFontAddDir(None, os.fsencode(fonts))

    from ui.start import main

    main()
