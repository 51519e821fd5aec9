"""The window. Widgets show what `app` derives, and change a case only through its verbs."""

import os
import sys

# macOS gives a program that is started from the desktop no LANG. This must come before any module words its tables.
if sys.platform == "darwin" and "LANG" not in os.environ:
    from PySide6.QtCore import QLocale

    os.environ.setdefault("LANGUAGE", ":".join(QLocale.system().uiLanguages()))
