"""The Python packages that Caselight requires, and those that they require, as the installed ones declare it."""

import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS: dict[str, list[str]] = PROJECT["project"]["optional-dependencies"]


def walk(
    extras: Iterable[str] = (),
    without: Collection[str] = (),
    alone: Collection[str] = (),
    system: Mapping[str, str] | None = None,
) -> Iterator[Requirement]:
    """Each requirement that applies on this system, or on the one whose marker values are in `system`.

    The packages in `without` are left out, and those in `alone` come without what they require.
    """
    installed = versions()
    seen: set[tuple[str, str]] = set()
    own = [*PROJECT["project"]["dependencies"], *(line for extra in extras for line in EXTRAS[extra])]
    waiting = [(line, "") for line in own]
    while waiting:
        line, extra = waiting.pop()
        needed = Requirement(line)
        needed.name = name = canonicalize_name(needed.name)
        if name not in without and (not needed.marker or needed.marker.evaluate({**(system or {}), "extra": extra})):
            yield needed
            new = {(name, each) for each in ("", *needed.extras)} - seen
            seen |= new
            if new and name in installed and name not in alone:
                waiting += [(further, each) for further in _requires(name) for _, each in new]


@cache
def versions() -> dict[str, str]:
    """Of all that is installed."""
    return {canonicalize_name(each.name): each.version for each in metadata.distributions()}


@cache
def _requires(name: str) -> list[str]:
    return metadata.requires(name) or []
