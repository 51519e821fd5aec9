"""The receivers' own fields: from a file's blocks into the case, and from the case into one receiver's report."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from app.case.fields import english_value
from app.case.model import Part
from app.e2b.blocks import Block, clear, is_stated, walk
from app.e2b.message import FormItem, Message
from app.receivers import LISTS, RECEIVERS, CodeList, Element, Receiver
from resources.translations import tr, tr_later

Value = str | bool | None
_NULLS = frozenset(("NI", "NA", "UNK", "ASKU", "NASK", "MSK", "OTH"))
# The blocks that hold each section. The others' fields stand in the report itself.
_BLOCKS = {"reporter": ("C.2.r",), "reactions": ("E.i",), "drugs": ("G.k", "D.8.r"), "dosages": ("G.k.4.r",)}
_NO_LIST = CodeList()
_SEPARATOR = "; "


@dataclass(frozen=True)
class Place:
    """One place of an element, from the block of its section."""

    element: Element
    steps: tuple[str, ...]
    key: str

    @property
    def codes(self) -> CodeList:
        return LISTS.get(self.element.list, _NO_LIST)


def _places(receiver: Receiver) -> dict[str, list[Place]]:
    """By the kind of block, or by the section where that is the report."""
    found = defaultdict(list)
    for element in receiver.elements:
        for path in element.at:
            *steps, key = path.split("/")
            head = steps.pop(0) if element.section in _BLOCKS else element.section
            found[head].append(Place(element, tuple(steps), key))
    return found


_PLACES = {name: _places(receiver) for name, receiver in RECEIVERS.items()}
_ALL = [place for each in _PLACES.values() for some in each.values() for place in some]
_LABELS = {place.key: place.element.label for place in reversed(_ALL)}


def put(block: Block, steps: Sequence[str], key: str, value: str, codes: CodeList = _NO_LIST) -> None:
    """A code or a null flavour, into blocks that are made where they are lacking."""
    for step in steps:
        name, _, number = step.partition("#")
        blocks, count = block.setdefault(name, []), int(number or 1)
        blocks += [{} for _ in range(count - len(blocks))]
        block = blocks[count - 1]
    set_value(block, key, value, codes, value in _NULLS)


def set_value(block: Block, key: str, value: str, codes: CodeList, null: bool = False) -> None:
    if is_stated(block, key) or f"{key}@system" in block:
        clear(block, key)
    block[f"{key}@null" if null else key] = value
    if codes.system and not null:
        block[f"{key}@system"] = codes.system
        if codes.version:
            block[f"{key}@version"] = codes.version


def values_of(head: str, block: Block) -> dict[str, Value]:
    """What an imported block says in any receiver's fields. `head` is its kind, or the section."""
    places = (place for each in _PLACES.values() for place in each.get(head, ()))
    return {place.element.name: value for place in places if (value := _read(place, block)) is not None}


def notes(parts: Sequence[Part]) -> dict[str, str]:
    """For a site that does not use the receiver, and so does not see its fields."""
    found: dict[str, list[str]] = defaultdict(list)
    parts = [part for part in parts if part.regional]
    for receiver in RECEIVERS.values() if parts else ():
        for element in (each for each in receiver.elements if receiver.mark in each.at[0]):
            said = (part.regional[element.name] for part in parts if element.name in part.regional)
            found[element.label] += [english_value(e, "choice" if element.kind == "choice" else "text") for e in said]
    return {label: "\n".join(lines) for label, lines in found.items() if lines}


def _blocks(place: Place, block: Block) -> list[Block]:
    """Those that hold the element. Only a field for several values looks beyond one."""
    found = [block]
    for at, step in enumerate(place.steps, 1):
        name, _, number = step.partition("#")
        every = at == len(place.steps) and place.element.kind in ("several", "missing")
        inner = found[0].get(name, []) if found else []
        found = inner if every else inner[int(number or 1) - 1 :][:1]
    return found


def _read(place: Place, block: Block) -> Value:
    element, key, codes = place.element, place.key, place.codes
    if element.kind == "missing" or (place.steps and place.steps[0].partition("#")[0] not in block):
        return None
    said = []
    for each in _blocks(place, block):
        if key in each and (not codes.system or each.get(f"{key}@system") == codes.system):
            said.append(each[key].strip())
        elif (null := each.get(f"{key}@null")) and (element.kind == "choice" or null in element.nulls):
            said.append(null)
    if not said:
        return None
    if element.kind == "choice":
        # Initials that happen to spell a null flavour are none.
        same = (word for word, code in codes.codes.items() if code == said[0])
        return None if said[0] in _NULLS and key in _blocks(place, block)[0] else next(same, None)
    return {"true": True, "false": False}.get(said[0]) if element.kind == "flag" else _SEPARATOR.join(said)


def write_sections(message: Message, receiver: Receiver, details: Mapping[str, str]) -> None:
    """The fields that stand in the report itself, and that choose its channel."""
    case, report = message.case, message.report
    _write(message, receiver, "account", details, {}, report, FormItem("settings"))
    _write(message, receiver, "report", case.report.regional, case.kept, report, FormItem("report"))


def write_items(message: Message, receiver: Receiver) -> None:
    """The rest, some of which depend on the channel."""
    case, report = message.case, message.report
    for section in ("patient", "parent"):
        _write(message, receiver, section, getattr(case, section).regional, case.kept, report, FormItem(section))
    for head, block in _items(report):
        if "_fields" in block:
            _, part, item = block["_fields"][0]
            _write(message, receiver, head, part.regional, part.kept, block, item)


def _items(report: Block) -> Iterator[tuple[str, Block]]:
    for head in ("C.2.r", "E.i", "G.k", "D.8.r"):
        for block in report.get(head, ()):
            yield head, block
            for dosage in block.get("G.k.4.r", ()):
                yield "G.k.4.r", dosage


def _write(
    message: Message,
    receiver: Receiver,
    head: str,
    values: Mapping[str, Value],
    imported: Block,
    block: Block,
    item: FormItem,
) -> None:
    """As with ICH's fields, what is still as it came is left as it came."""
    if not (values or imported):
        return
    lacking: dict[str, list[str]] = {}
    for place in _PLACES[receiver.name].get(head, ()):
        element = place.element
        if element.channels and message.report.get("_channel") not in element.channels:
            continue
        value = None if values.get(element.name) == "" else values.get(element.name)
        if element.kind == "missing":
            _supply(place, block, lacking.setdefault(element.name, _split(str(value or ""), ";")))
        elif element.name in values and (value is None or value != _read(place, imported)):
            _replace(place, block, value)
        if problem := _problem(place, block, value):
            message.gap_at(
                place.key,
                tr(problem, receiver=receiver.title, field=tr(element.label), length=element.length),
                item,
                element.name,
            )


def _split(text: str, marks: str) -> list[str]:
    return [each for piece in re.split(f"[{marks}]", text) if (each := piece.strip())]


def _supply(place: Place, block: Block, values: list[str]) -> None:
    """Takes from `values` one for each block that lacks the element."""
    key, system = place.key, place.codes.system
    blocks = [each for each in _blocks(place, block) if any(name[0] != "_" for name in each)]
    if values and not blocks and block.get(place.steps[0].removesuffix(".r")) == "true":
        blocks = block[place.steps[0]] = [{} for _ in values]  # the report's flag says that there are some
    for each in blocks:
        worded = key in each or any(name.endswith("@name") for name in each if not system)
        if values and (not worded or (system and each.get(f"{key}@system") != system)):
            set_value(each, key, values.pop(0), place.codes)


def _replace(place: Place, block: Block, value: Value) -> None:
    element, key, codes = place.element, place.key, place.codes
    if value is None or element.kind == "several":
        # An element that is shared with ICH or another list holds something else, unless this field reads it.
        for each in _blocks(place, block) if key.startswith("FDA.") or _read(place, block) is not None else ():
            clear(each, key)
    if value is None:
        return
    if element.kind == "choice":
        put(block, place.steps, key, codes.codes[str(value)], codes)
    elif element.kind == "several":
        *outer, last = place.steps
        for number, word in enumerate(_split(str(value), ";,"), 1):
            null = word.upper() in element.nulls
            put(block, (*outer, f"{last}#{number}"), key, word.upper() if null else word, codes)
    else:
        # Typed words that spell a null flavour are still words.
        put(block, place.steps, key, "", codes)
        _blocks(place, block)[0][key] = str(value).lower() if element.kind == "flag" else value


def _problem(place: Place, block: Block, value: Value) -> str | None:
    element, key, codes = place.element, place.key, place.codes
    if element.kind == "choice" and codes.system:
        for each in _blocks(place, block) if value is None else ():
            if (each.get(key) or each.get(f"{key}@null")) not in (None, *codes.codes.values()):
                return tr_later("{receiver} does not know the code that came for “{field}”. Choose another.")
    elif element.length and isinstance(value, str):
        pieces = [value] if element.kind == "text" else _split(value, ";" if element.kind == "missing" else ";,")
        if any(len(each) > element.length for each in pieces):
            return tr_later("{receiver} takes at most {length} characters for “{field}”.")
        if codes.system and any(len(each.split()) > 1 for each in pieces):
            return tr_later("{receiver} takes a code without spaces for “{field}”.")
    return None


def field_of(receiver: Receiver, key: str) -> Element | None:
    places = (place for some in _PLACES[receiver.name].values() for place in some)
    return next((place.element for place in places if place.key == key and place.element.kind == "text"), None) or next(
        (each for each in receiver.elements if receiver.mark in key and each.at[0].endswith(key)), None
    )


def leave_out_others(message: Message, receiver: Receiver) -> None:
    """Of an imported report, the elements that belong to other receivers."""
    marks = _OTHERS[receiver.name]
    left = []
    for block in walk(message.report):
        for key in list(filter(marks.search, block)):
            left += [key] if not isinstance(block[key], list) else [name for each in block[key] for name in each]
            del block[key]
    if names := dict.fromkeys(_LABELS[key] for each in left if (key := each.removesuffix("@null")) in _LABELS):
        text = tr(
            "These came with the report for another receiver, and are not sent: {names}.",
            names="; ".join(map(tr, names)),
        )
        message.gap("regional", text, blocking=False)


_OTHERS = {
    name: re.compile("|".join(re.escape(each.mark) for each in RECEIVERS.values() if each.mark and each.name != name))
    for name in RECEIVERS
}
