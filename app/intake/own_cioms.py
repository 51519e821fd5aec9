"""What Caselight itself prints in the boxes of CIOMS I, taken apart again. `export/cioms_boxes.py` writes it."""

import re
from collections.abc import Iterator, Sequence

from app.intake.form_answers import Answer
from app.intake.form_case import Cell
from resources.translations import for_storage

FOOTER = re.compile(r"Case .+, version \d+\. Page 1 of \d+\.")
_PARTS = {
    "Onset": "onset",
    "Outcome": "outcome",
    "Serious": "serious",
    "Date of death": "death_date",
    "Cause of death": "cause_of_death",
    "Outcome of the event": "outcome",
}
_ITEM = re.compile(r"^(#[\d.]+\) )(.*)", re.MULTILINE)
_REACTION = re.compile(r"(\d+)\. (.+)")
_AFTER_NAME = re.compile(r" = |, |; | \(role unknown\)")


def taken_apart(answers: Sequence[Answer]) -> tuple[list[Answer], list[Cell]]:
    """The answers as anyone would write them, and the values that have no box of their own."""
    said = {each.name: each.value for each in answers}
    more = [*_summary(said.get("Description", "")), *_drugs(said.get("Suspect_Drugs", ""), said.get("Concomitant", ""))]
    changed = {
        "Suspect_Drugs": _ITEM.sub(lambda item: item[1] + _AFTER_NAME.split(item[2])[0], said.get("Suspect_Drugs", "")),
        # Each administration is printed there, and never a day's total.
        "Doses": _ITEM.sub(lambda item: item[1] + item[2].split(", ")[0].strip("“”"), said.get("Daily_Doses", "")),
        "Actions": said.get("Abated", "").replace("Action: ", ""),
        **dict.fromkeys(("Daily_Doses", "Abated", "Concomitant"), ""),
    }
    for name in ("Control", "Date_Rec"):
        changed[name], *rest = re.split(r"\s(?=Latest: )|\n", said.get(name, ""))
        more += [Cell(for_storage("Further ids and dates"), None, text) for text in rest]
    written = {
        for_storage("Suspect drugs, as written"): "Suspect_Drugs",
        for_storage("Doses, as written"): "Daily_Doses",
    }
    more += [Cell(label, None, said[name]) for label, name in written.items() if said.get(name)]
    kept = [each for each in answers if each.name not in changed]
    return [*kept, *(Answer(name, value, name=name) for name, value in changed.items())], more


def _summary(description: str) -> Iterator[Cell]:
    """The description opens with the death and the reactions, a line each."""
    for line in description.partition("\n\n")[0].split("\n"):
        parts, about = line.split("; "), None
        if reaction := _REACTION.fullmatch(parts[0]):
            about = ("reaction", int(reaction[1][:6]), 0)
            yield Cell("Reaction", "reaction", reaction[2], about)
        for label, _, value in (part.partition(": ") for part in parts):
            if label in _PARTS and (about or label not in ("Onset", "Outcome", "Serious")):
                yield Cell(label, _PARTS[label], value, about)


def _drugs(suspects: str, others: str) -> Iterator[Cell]:
    for mark, text in _ITEM.findall(suspects):
        about = ("suspect", int(re.sub(r"\D", "", mark)[:6] or 0), 0)
        yield from (Cell("Lot", "lot", lot, about) for lot in re.findall(r", lot ([^,]+)", text)[:1])
        yield from (Cell("Role", "role", role, about) for role in re.findall(", (interacting|not administered)", text))
    lines = [line for line in others.partition("Other medicines: ")[0].split("\n") if line]
    for number, line in enumerate(lines, 1):
        about = ("concomitant", number, 0)
        yield Cell(for_storage("Concomitant drug {n}", n=number), "drug", _AFTER_NAME.split(line)[0], about)
        if line.endswith("(role unknown)"):
            yield Cell(for_storage("Role of drug {n}", n=number), "role", "unknown", about)
    if others and (_AFTER_NAME.search(others) or ":" in others):
        yield Cell(for_storage("Concomitant drugs"), "other_medicines", others)
