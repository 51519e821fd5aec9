"""The lines of an .ann file, as they are written and with no meaning yet."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from app.errors import UserError, system_cause
from app.io import decoding, sources
from inference.analyser import LONGEST_TEXT
from resources.translations import tr

Range = tuple[int, int]

# Beside a text and its .ann file: what the JSON format says of a whole document, for which brat has no place.
EXTRAS = ".caselight.json"

_OFFSETS = r"[0-9]{1,9} +[0-9]{1,9}"
_SPAN = re.compile(rf"(T\S*)\s+(\S+) +({_OFFSETS}(?: *; *{_OFFSETS})*)(?:\s(.*))?", re.DOTALL)
_ANY_ID = re.compile(r"[TREAMN#]\S*\t|[TREAMN#]\d+ +\S+ +(?:\d+ \d|\S*[TER]\d)|\*\s+\S+ +[TE]\d")


@dataclass
class Span:
    line: int
    name: str
    fragments: list[Range]
    quote: str


@dataclass(frozen=True)
class Attribute:
    line: int
    name: str
    target: str
    value: str | None


@dataclass(frozen=True)
class Link:
    """A relation, a pair from an equivalence, or an event's argument with the event."""

    line: int
    name: str
    first: str
    second: str


@dataclass
class Standoff:
    spans: dict[str, Span] = field(default_factory=dict)
    # Each event's trigger, which stands for it.
    triggers: dict[str, str] = field(default_factory=dict)
    attributes: list[Attribute] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)


def text_of(path: Path) -> str:
    """With its line ends and any UTF-8 byte order mark as they are, since offsets may count them."""
    try:
        if path.stat().st_size > 20 * LONGEST_TEXT:
            raise UserError(tr("{path} is too large. Split it.", path=path))
        data = path.read_bytes()
        return data.decode()
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {cause}.", path=path, cause=system_cause(error))) from error
    except UnicodeDecodeError:
        try:
            return decoding.text_of(sources.in_memory(path.name, data))
        except UserError as error:
            raise UserError(tr("{path} is not text. Save it as UTF-8.", path=path)) from error


def parse(content: str) -> Standoff:
    """Notes and normalisations say nothing that the scheme holds, and are passed over."""
    found, last = Standoff(), ""
    for number, line in enumerate(re.split(r"\r*\n|\r", content.removeprefix("\ufeff")), 1):
        if not line.strip():
            continue
        if _ANY_ID.match(line):
            last = line.split()[0]
            if fault := _take(found, number, line):
                found.faults.append((number, fault))
        elif last in found.spans:  # some tools quote a span with its line breaks
            found.spans[last].quote += line
        elif not last.startswith(("#", "N")):
            found.faults.append(
                (number, tr("This is no annotation. Each line starts with an id, such as T1, and a tab."))
            )
    return found


def _take(found: Standoff, number: int, line: str) -> str | None:
    name, *words = line.split()
    if name in found.spans or name in found.triggers:
        return tr("The id {name} is used twice. Give this line another.", name=name)
    pairs = [word.rpartition(":")[::2] for word in words]
    match name[0]:
        case "T":
            if not (span := _SPAN.fullmatch(line)):
                return tr("A span needs a label, a start and an end, as in “T1<tab>Drug 24 32<tab>warfarin”.")
            offsets = [int(each) for each in re.findall(r"\d+", span[3])]
            fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
            found.spans[name] = Span(number, span[2], fragments, span[4] or "")
        case "R":
            if len(words) < 3 or not (pairs[1][0] and pairs[2][0]):
                return tr("A relation needs a label and two arguments, as in “R1<tab>ADE-Drug Arg1:T2 Arg2:T1”.")
            found.links.append(Link(number, words[0], pairs[1][1], pairs[2][1]))
        case "E":
            if not pairs or not all(role for role, _ in pairs):
                return tr(
                    "An event needs a trigger, and a role for each argument, as in “E1<tab>Reaction:T2 Cause:T1”."
                )
            found.triggers[name] = pairs[0][1]
            # brat numbers a role that is filled more than once.
            found.links += [Link(number, role.rstrip("0123456789"), other, name) for role, other in pairs[1:]]
        case "A" | "M":
            if len(words) < 2:
                return tr("An attribute needs a label and a span, as in “A1<tab>Negated T2”.")
            found.attributes.append(Attribute(number, words[0], words[1], "_".join(words[2:]) or None))
        case "*":
            found.links += [Link(number, words[0], other, words[1]) for other in words[2:]]
    return None
