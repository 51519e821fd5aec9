"""Reads one person's name, profession, workplace and contacts from a signature, a letterhead or a form's block."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from inference.particulars.fields import Particular
from inference.particulars.patterns import Range, choice, pattern
from inference.text.countries import country_code, country_in_text
from inference.text.folding import has_hangul
from inference.text.rule_files import any_word

_MOST_LINES, _LONGEST_LINE = 10, 160
_SEPARATOR = rf"[,;|()<>\"]|(?<=\s)[-/·•](?=\s)|  +| {any_word('before_workplace')} (?=[A-Z])|(?<=[a-z]{{3}})\.(?: |$)"


@dataclass
class Contact:
    """`found` holds each field of the reporter by its name. `end` is that of the last line that gave something."""

    text: str
    rule: str
    start: int
    end: int
    found: dict[str, Range] = field(default_factory=dict)
    doctor: bool = False
    # It is of someone who passes reports on, such as a company's safety officer.
    go_between: bool = False

    def words(self, name: str) -> str:
        return self.text[slice(*self.found[name])] if name in self.found else ""

    @property
    def surname(self) -> str:
        return self.words("family_name").lower()

    @property
    def qualification(self) -> str | None:
        return choice("qualification", self.words("qualification"))

    @property
    def professional(self) -> bool:
        return self.doctor or self.qualification not in (None, "consumer")

    def particulars(self) -> Iterator[Particular]:
        return (Particular(f"reporter.{name}", *span, self.rule) for name, span in self.found.items())


def contact(text: str, rule: str, start: int, limit: int, labelled: bool = False) -> Contact:
    """Reads on until a blank line, a sentence or another subject's label. `labelled` lines alone follow the first."""
    read = Contact(text, rule, start, start)
    lines = pattern(r"[^\n]+").finditer(text, start, min(limit, start + _MOST_LINES * _LONGEST_LINE))
    previous = start
    for number, line in zip(range(_MOST_LINES), lines, strict=False):
        has_label = pattern(r" *{BULLET}?{CONTACT_LABEL}").match(line[0])
        if number and (line.start() - previous > 1 or not line[0].strip() or (labelled and not has_label)):
            break
        previous, before = line.end(), len(read.found)
        stop = pattern("{END_OF_CONTACT}").search(text, line.start(), line.end())
        end = _read_line(read, line.start(), stop.start() if stop else line.end(), first=not number)
        read.go_between |= bool(pattern("{GO_BETWEEN}").search(text, line.start(), end))
        if len(read.found) > before:
            read.end = end
        if end < line.end():
            break
    return read


def _read_line(read: Contact, start: int, end: int, first: bool) -> int:
    """Returns how far the line was about this person."""
    text = read.text
    if (email := pattern("{EMAIL}").search(text, start, end)) and not read.go_between:
        read.found.setdefault("email", email.span())
    for number in pattern("(?P<other>{NO_TELEPHONE})?(?P<it>{TELEPHONE})(?! ?\\((?i:fax))").finditer(text, start, end):
        if not number["other"] and pattern("{WHOLE_NUMBER}").match(number["it"]):
            read.found.setdefault("telephone", number.span("it"))
    cuts = [cut.span() for cut in pattern(_SEPARATOR).finditer(text, start, end)]
    for (_, begin), (stop, _) in zip([(start, start), *cuts], [*cuts, (end, end)], strict=True):
        piece = pattern(r" *{BULLET}?(?P<label>{CONTACT_LABEL})? *(?P<it>.*?) *$").match(text, begin, stop)
        if not piece or not piece["it"]:
            continue
        if not piece["label"] and pattern("{LABEL}").match(piece["it"]):
            return begin
        label = choice("labels", (piece["label"] or "").rstrip(" :"))
        may_name = label in ("name", "family_name") or (first and not label)
        _read_piece(read, *piece.span("it"), label, may_name and "family_name" not in read.found)
    return end


def _read_piece(read: Contact, start: int, end: int, label: str | None, may_name: bool) -> None:
    text, found = read.text, read.found
    words = text[start:end]
    if pattern("{NO_ANSWER}").fullmatch(words):
        return
    if label == "country":
        if country_code(words := words.rstrip(".")):
            found.setdefault(label, (start, start + len(words)))
    elif label == "organisation" or (label == "given_name" and pattern("{NAME_WORD}").fullmatch(words)):
        found.setdefault(label, (start, end))
    elif role := pattern("{ARTICLE}?(?P<it>.+?){ROLE_TAIL}?\\.?").fullmatch(text, start, end):
        if choice("qualification", role["it"]):
            _qualify(read, role.span("it"))
            # "A nurse in Spain", without its preposition.
            place = pattern(r" \S+ {ARTICLE}?(?P<it>.+?)\.?").fullmatch(text, role.end("it"), end)
            if place and _is_country(text, place.span("it")):
                found.setdefault("country", place.span("it"))
        elif (
            label not in ("name", "family_name")
            and (place := pattern(r"(?:[^:]*\d )?(?P<it>[^\d]+)").fullmatch(text, start, end))
            and _is_country(text, place.span("it"))
        ):
            found.setdefault("country", place.span("it"))
        elif pattern("{ORGANISATION}").fullmatch(words):
            found.setdefault("organisation", (start, end))
        elif has_hangul(words) and " " in words:
            for word in pattern(rf"{any_word('university')}?\S+").finditer(text, start, end):
                _read_piece(read, *word.span(), None, "family_name" not in found)
        elif may_name:
            _read_name(read, start, end, alone=label == "family_name")


def _is_country(text: str, span: Range) -> bool:
    return bool(country_in_text(text[slice(*span)])) and not pattern("{US_STATE}").match(text, span[1])


def _qualify(read: Contact, span: Range) -> None:
    """A nurse who is also the patient is a nurse."""
    if read.qualification in (None, "consumer"):
        read.found["qualification"] = span


def _read_name(read: Contact, start: int, end: int, alone: bool) -> None:
    """One word is a family name only after a title or under that label."""
    text, found = read.text, read.found
    if korean := pattern("(?={KO_NAME}\\Z)(?P<family>{KO_SURNAME})(?P<given>..)").fullmatch(text, start, end):
        found |= {"family_name": korean.span("family"), "given_name": korean.span("given")}
        return
    name = pattern("(?P<title>{TITLE}*)(?P<name>{PERSON}?)(?: (?P<degree>{DEGREE})(?: {DEGREE})*)?\\.?").fullmatch(
        text, start, end
    )
    if not name or not name["name"] or pattern("{NO_NAME}").search(name["name"]):
        return
    words = list(pattern(r"(?:{NAME_PARTICLE} )*(?:{NAME_WORD}|{INITIAL}+)").finditer(text, *name.span("name")))
    full = [word for word in words if not pattern("{INITIAL}+|[A-Z]{2}").fullmatch(word[0])]
    if not full or (len(words) == 1 and not (name["title"] or alone)):
        return
    capitals = [word for word in full if word[0].isupper()]
    family = capitals if 0 < len(capitals) < len(full) else full[-1:]
    # Which of three plain words are the family's cannot be told, so they stay together.
    if len(full) > 2 and family is not capitals:
        family = words
    found["family_name"] = family[0].start(), family[-1].end()
    if given := [word for word in words if word.end() <= family[0].start()] or words[words.index(family[-1]) + 1 :]:
        found["given_name"] = given[0].start(), given[-1].end()
    read.doctor = bool(pattern("{DOCTOR}").search(name["title"]))
    if name["degree"] and choice("qualification", name["degree"]):
        _qualify(read, name.span("degree"))
