"""The forms of `form_layouts/`: which field fills what. A new form is a new file there."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct, convert

from app.intake import cells, columns, drug_lists
from app.intake.form_answers import Answer, plain_name
from app.intake.form_case import Cell
from inference.analysis import DateOrder
from resources.translations import for_storage

_FOLDER = Path(__file__).with_name("form_layouts")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DAY_MONTH_YEAR = re.compile(r"(?:(\d\d?)\W+)?(0?[1-9]|1[0-2])\W+((?(1)\d\d|\d{4})(?:\d\d)?)")
_PROSE_WORDS = 8


class Line(Struct, frozen=True, forbid_unknown_fields=True):
    """One value. A field is named by the end of its full name."""

    label: str
    # One of a sheet's targets; `period`; `rechallenge`; or a text field such as `reporter.city`. None keeps a note.
    target: str | None = None
    fields: tuple[str, ...] = ()  # their values are joined
    between: str = " "
    ticks: dict[str, str] = {}  # what each box says when it is ticked
    units: dict[str, str] = {}  # the boxes that give a number its unit
    day_first: bool = False  # the form prints "Day, Month, Year" over it
    times: int = 1  # `{n}` counts to this
    of: Literal["suspect", "concomitant"] | None = None  # it is about the nth such drug
    listed: bool = False  # one box lists it for all suspect drugs
    per_day: bool = False  # an amount alone is a day's total


class Box(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """A numbered box of the printed form, read as if it were the field of this name."""

    opens: str
    field: str
    words: str = ""  # the rest of its own print
    ticks: dict[str, str] = {}  # by field, how the label of each of its tick boxes begins
    column: Literal["main", "side", "both"] = "main"  # the side column ends at the first box that spans both


class Layout(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    marks: tuple[str, ...]  # the fields by which it is known
    lines: tuple[Line, ...]
    boxes: tuple[Box, ...] = ()
    passed_over: tuple[str, ...] = ()  # patterns for its printed headings and footers
    instructions: tuple[str, ...] = ()  # a page without fields that has one of these is the form's own
    spellings: dict[str, str] = {}  # of the choices in its lists
    date_order: DateOrder | None = None
    decimal_mark: str | None = None
    shares: str | None = None  # a file in `shared/` with further keys


@cache
def layouts() -> list[Layout]:
    def table(path: Path) -> dict[str, object]:
        own = tomllib.loads(path.read_text("utf-8"))
        return table(_FOLDER / "shared" / f"{own['shares']}.toml") | own if "shares" in own else own

    return [convert(table(path), Layout) for path in sorted(_FOLDER.glob("*.toml"))]


def layout_of(answers: Sequence[Answer]) -> Layout | None:
    named = _by_name(answers)
    return next((layout for layout in layouts() if all(mark in named for mark in layout.marks)), None)


def read(layout: Layout, answers: Sequence[Answer]) -> list[Cell]:
    """What the layout does not name is kept as a note, or analysed if it is a sentence."""
    named, taken = _by_name(answers), set[str]()
    found, listed = list[Cell](), list[Cell]()

    def take(name: str, number: int) -> Answer:
        answer = named.get(name.format(n=number), Answer(""))
        taken.add(answer.name)
        return answer

    for line in layout.lines:
        for n in range(1, line.times + 1):
            written = (layout.spellings.get(value := take(name, n).value, value) for name in line.fields)
            text = line.between.join(filter(None, written))
            units = [unit for name, unit in line.units.items() if take(name, n).says_yes]
            ticks = ", ".join(said for name, said in line.ticks.items() if take(name, n).says_yes)
            text = f"{text} {' or '.join(units)}".strip() if cells.BARE_NUMBER.fullmatch(text) else text
            if text := "; ".join(filter(None, (ticks, _spelt_out(text) if line.day_first else text))):
                drug = (line.of, n, 0) if line.of else None
                cell = Cell(line.label.format(n=n), line.target, text, drug, line.per_day)
                (listed if line.listed else found).append(cell)
    others = [each for each in answers if each.is_filled and not _is_repeat(each, taken, named)]
    return [*found, *drug_lists.by_drug(listed), *_kept(others)]


def _is_repeat(answer: Answer, taken: set[str], named: dict[str, Answer]) -> bool:
    return bool(answer.name) and answer.name in taken and named[plain_name(answer.name)].value == answer.value


def _kept(answers: Sequence[Answer]) -> Iterator[Cell]:
    for each in answers:
        label = (
            each.label[: columns.LONGEST_HEADER]
            or plain_name(each.name).rpartition(".")[2]
            or for_storage("Written on the form")
        )
        is_prose = not each.name or len(each.value.split()) >= _PROSE_WORDS
        yield Cell(label, "comments" if is_prose else None, each.value or "Yes")


def _by_name(answers: Sequence[Answer]) -> dict[str, Answer]:
    """Under each ending of its name. Of several with one name, the first that is filled in stands."""
    named: dict[str, Answer] = {}
    for answer in sorted(answers, key=lambda each: not each.is_filled):
        parts = plain_name(answer.name).split(".")
        for at in range(len(parts)):
            named.setdefault(".".join(parts[at:]), answer)
    return named


def _spelt_out(day: str) -> str:
    """A month in letters leaves no doubt of the order."""
    found = _DAY_MONTH_YEAR.fullmatch(day := " ".join(day.split()))
    return f"{found[1] or ''} {_MONTHS[int(found[2]) - 1]} {found[3]}".strip() if found else day
