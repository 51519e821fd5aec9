"""What a receiver's record holds. `app/e2b/regional/conditions.py` describes the conditions in its rows."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct, convert

# The receiver that asks for nothing beyond ICH's standard, and that a site has until it sets another.
GENERAL = "ich"
_FOLDER = Path(__file__).parent


class _Row(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Channel(_Row, frozen=True):
    """One of a receiver's addresses. Each pair is the batch's id (N.1.4) and the report's (N.2.r.3)."""

    name: str
    title: str
    ids: tuple[str, str]
    test_ids: tuple[str, str]
    when: str = ""  # a case goes to the first channel whose condition holds


class CodeList(_Row, frozen=True):
    system: str = ""
    version: str = ""
    codes: dict[str, str] = {}  # the word that is stored -> its code or null flavour


class Element(_Row, frozen=True):
    """A field that only this receiver has."""

    name: str
    label: str
    section: str  # of the form, or "account" for what the site states once
    # Where it stands: the block, any repeated blocks inside that, and the key. `#2` picks the second of several.
    at: tuple[str, ...]
    # `several` fills one block for each value. `missing` fills, in their order, the blocks that came without one.
    kind: Literal["text", "choice", "flag", "country", "several", "missing"] = "text"
    list: str = ""
    length: int = 0
    nulls: tuple[str, ...] = ()  # the null flavours that may be typed
    channels: tuple[str, ...] = ()


class Change(_Row, frozen=True):
    """What the writer fills in or leaves out, where nobody has anything to decide."""

    when: str
    each: str = ""
    channels: tuple[str, ...] = ()
    put: str = ""
    value: str = ""
    list: str = ""
    drop: tuple[str, ...] = ()
    say: str = ""  # for the export's gaps


class CodedAssessment(_Row, frozen=True):
    """The form in which an assessment by WHO-UMC's categories leaves. A part without a list is sent as words."""

    channels: tuple[str, ...]
    results: dict[str, str]
    method: str
    assessors: dict[str, str] = {}  # by role. Where there are any, an assessment by another role is not coded
    result_list: str = ""
    method_list: str = ""
    assessor_list: str = ""
    beside_words: bool = False  # the assessment also leaves as it was worded
    stated_method_only: bool = False


class Rule(_Row, frozen=True):
    id: str
    on: str  # the element that a finding names
    # `reject` stops a final file. `reject?` is inferred and `warn` is a duty, and neither stops anything.
    level: Literal["reject", "reject?", "warn"]
    fault: str
    say: str
    each: str = ""
    channels: tuple[str, ...] = ()
    field: str = ""  # as SECTION.NAME or SECTION, where the element does not lead there by itself


class Receiver(_Row, frozen=True):
    name: str
    title: str
    schema_location: str
    deadlines: str = ""  # the name of its profile
    home: str = ""  # the country, or "EU", in which a case is domestic
    # What the keys of its own elements contain, so that no other receiver is sent them.
    mark: str = ""
    takes_r2: bool = False
    masks: bool = False
    mixes_channels: bool = False  # one file may hold the reports of several
    all_or_nothing: bool = False  # one faulty case sinks its batch
    edqm: bool = False
    plain_attachments: bool = False  # in base64, and not compressed
    ucum_results: bool = False
    list_version: str = ""  # of ICH's code lists, where it names its own
    sender_needs: tuple[str, ...] = ()
    nulls: dict[str, tuple[str, ...]] = {}  # that it allows beyond ICH's
    # The list that takes the product register's regional code, for a product that is authorised at its home.
    register_list: str = ""
    product_list: str = ""  # the lists of the site's that code a drug by its name, and its substances
    substance_list: str = ""
    drug_code_channels: tuple[str, ...] = ()
    channels: tuple[Channel, ...] = ()
    lists: dict[str, CodeList] = {}
    elements: tuple[Element, ...] = ()
    changes: tuple[Change, ...] = ()
    assessments: tuple[CodedAssessment, ...] = ()

    def has_id(self, identifier: str | None) -> bool:
        return any(identifier in (*each.ids, *each.test_ids) for each in self.channels)

    def is_test_id(self, identifier: str | None) -> bool:
        return any(identifier == each.test_ids[0] for each in self.channels)


class Rules(_Row, frozen=True):
    rules: tuple[Rule, ...] = ()
    patterns: dict[str, str] = {}


def _read(path: Path) -> dict[str, object]:
    return tomllib.loads(path.read_text("utf-8"))


@cache
def rules_of(name: str) -> Rules:
    return Rules() if name == GENERAL else convert(_read(_FOLDER / "rules" / f"{name}.toml"), Rules)


_PATHS = sorted(_FOLDER.glob("*.toml"), key=lambda path: (path.stem != GENERAL, path.stem))
RECEIVERS = {path.stem: convert(_read(path) | {"name": path.stem}, Receiver) for path in _PATHS}
LISTS = {name: each for receiver in RECEIVERS.values() for name, each in receiver.lists.items()}
_MEANINGS = {(each.system, code): word for each in LISTS.values() if each.system for word, code in each.codes.items()}


def meaning_of(system: str | None, code: str | None) -> str | None:
    """The word for a code of one of the receivers' lists."""
    return _MEANINGS.get((system or "", code or ""))


def addressed(identifier: str | None) -> Receiver:
    """The receiver that has this id, or else the general one."""
    return next((each for each in RECEIVERS.values() if each.has_id(identifier)), RECEIVERS[GENERAL])
