"""Which language Caselight speaks: the user's setting, or else the system's. A change counts from the next start."""

import ctypes
import locale
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import platformdirs

ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(catalogue.stem for catalogue in Path(__file__).parent.glob("*.po")))

_override: ContextVar[str | None] = ContextVar("language", default=None)


def current_language() -> str:
    return _override.get() or _process_language()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Words what is made inside in another language, as a file with fixed columns or a letter needs."""
    token = _override.set(language)
    try:
        yield
    finally:
        _override.reset(token)


def chosen_language() -> str | None:
    """None where the user follows the system."""
    return _first_known(_setting().read_text("utf-8", "replace")) if _setting().exists() else None


def choose_language(language: str | None) -> None:
    _process_language()  # settled first, so that this process does not change its language halfway
    _setting().parent.mkdir(parents=True, exist_ok=True)
    _setting().write_text(language or "", "utf-8")


def system_language() -> str:
    # In gettext's order.
    named = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if sys.platform == "win32" and not named:
        named = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return _first_known(named) or ENGLISH


@cache
def _process_language() -> str:
    return _first_known(os.environ.get("CASELIGHT_LANGUAGE", "")) or chosen_language() or system_language()


def _first_known(locales: str) -> str | None:
    """Of a list such as `de_CH:fr_CH.UTF-8`."""
    languages = (re.split(r"[-_.@]", name.strip().lower())[0] for name in locales.split(":"))
    return next((language for language in languages if language in LANGUAGES), None)


def _setting() -> Path:
    return platformdirs.user_data_path("Caselight", False) / "language"
