"""What a form says in one field or box, whichever kind of file holds it."""

import re
from dataclasses import dataclass

from app.intake import cells, plain_text
from resources.translations import tr_later

BLANK = tr_later("It is a blank form, with none of its fields filled in. If it was filled in by hand, type it in.")


@dataclass(frozen=True)
class Answer:
    label: str  # empty where nothing says what the field is
    value: str = ""
    ticked: bool | None = None  # None for all but a box
    name: str = ""  # the form's own for the field, with dots between its parts
    # It comes from a ticked box, also where that is told as the answer to a question, as "Yes" is.
    is_on: bool = False
    # It is a box of which only the label could be read.
    is_unread: bool = False

    @property
    def is_filled(self) -> bool:
        return bool(self.value or self.ticked or self.is_on)

    @property
    def says_yes(self) -> bool:
        """Of what is known to be a box, though its file may give it as a text such as "0"."""
        return bool(self.ticked or self.is_on or cells.flag(self.value))

    @property
    def line(self) -> str:
        """An empty field says nothing, and neither does a box without a label."""
        if self.ticked is not None:
            return self.label and plain_text.box_line(self.label, self.ticked)
        return self.value and (plain_text.answer_line(self.label, self.value) if self.label else self.value)


def plain_name(name: str) -> str:
    """Without the indexes of XFA, as in `form[0].Age[0]`."""
    return re.sub(r"\[\d+\]", "", name)
