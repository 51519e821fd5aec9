"""Takes the labels of empty cells out of a document's tables, since "Date of death" alone reads as a death."""

from collections.abc import Iterator, Sequence

from app.intake import columns, printed_words

_BLANKS = " _.…/\u2002\xa0"
_BOXES = ("☒", "☑", "☐", "□")
_DETAILS = ("death_date", "cause_of_death")


def removed(text: str) -> str:
    """A table's row is a line, with a tab between its cells."""
    rows, said, at = [line.split("\t") for line in text.split("\n")], list[str](), 0
    while at < len(rows):
        end = at + 1
        while end < len(rows) and len(rows[end]) == len(rows[at]) > 1:
            end += 1
        if len(rows[at]) > 1:
            said += _table(rows[at:end], is_asked=at > 0 and rows[at - 1][-1].rstrip().endswith(":"))
        elif not (_target(rows[at][0]) in _DETAILS and _is_followed_by_label(rows, end)):
            said.append(rows[at][0])
        at = end
    return "\n".join(said)


def is_header(row: Sequence[str]) -> bool:
    known = sum(bool(_target(cell)) for cell in row)
    return known >= max(2, len(row) - len(row) // 3) and not (len(row) == 2 and _is_answered(*row))


def _table(rows: Sequence[Sequence[str]], is_asked: bool) -> Iterator[str]:
    if len(rows) > 1 and is_header(rows[0]) and not _target(rows[1][0]):
        return _under_headers(rows[0], rows[1:])
    # Under "Outcome", a cell that says "Died" is no label.
    answers_first = is_asked or (_target(rows[0][0]) in ("outcome", "serious", "reaction") and len(rows) == 2)
    return (line for row in rows if (line := _beside_labels(row, answers_first)))


def _under_headers(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A box under a heading is written with it."""
    known = [at for at, header in enumerate(headers) if _target(header)]
    moved = [at for at in known if all(row[at].strip(_BLANKS) in ("", *_BOXES) for row in rows)]
    # In "Outcome, Died" the second may be the answer.
    moved = [at for at in moved if not (at and _is_answered(*headers[at - 1 : at + 1]) and _is_blank(rows[0][at]))]
    for row in (headers, *rows):
        yield "\t".join(cell for at, cell in enumerate(row) if at not in moved).rstrip()
        yield from (f"{row[at].strip()} {headers[at]}" for at in moved if row[at].strip() in _BOXES)


def _beside_labels(row: Sequence[str], answers_first: bool) -> str:
    kept, at = list[str](), 0
    while at + 1 < len(row):
        label, value = row[at : at + 2]
        # After words that are no label, "Died" may be a value in a row of values.
        may_be_answer = _target(label) == "death" and (answers_first or (at > 0 and not _is_label(row[at - 2])))
        kept += [] if _is_blank(value) and _is_label(label) and not may_be_answer else [label, value]
        at += 2
    return "\t".join((*kept, *row[at:])).rstrip()


def _is_answered(label: str, value: str) -> bool:
    return _target(label) in ("outcome", "serious", "reaction") and _target(value) in columns.ANSWERS


def _target(cell: str) -> str | None:
    is_words = 0 < len(cell) <= columns.LONGEST_HEADER and not any(box in cell for box in _BOXES)
    return columns.target_of(cell) if is_words and not printed_words.told_deaths(cell) else None


def _is_label(cell: str) -> bool:
    if len(cell) > columns.LONGEST_HEADER or any(box in cell for box in _BOXES) or printed_words.told_deaths(cell):
        return False
    return bool(_target(cell)) or cell.rstrip().endswith((":", "?")) or printed_words.is_instruction(cell)


def _is_blank(cell: str) -> bool:
    return not cell.strip(_BLANKS)


def _is_followed_by_label(rows: Sequence[Sequence[str]], at: int) -> bool:
    """Hangul's documents give each cell as a line, and an empty cell as an empty line."""
    following = next((row[0] for row in rows[at : at + 20] if not _is_blank(row[0])), None)
    return (at >= len(rows) or _is_blank(rows[at][0])) and (following is None or _is_label(following))
