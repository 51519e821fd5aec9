"""How one sheet's columns are read, and which drug or reaction each column of details belongs to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.intake import columns
from inference.values.dates import Preferences


@dataclass(frozen=True)
class Layout:
    """Everything is by header."""

    targets: Mapping[str, str | None]
    # How a column's dates are read: the orders that are preferred, and the language that may put the year first.
    dates: Mapping[str, tuple[Preferences, str | None]]
    marks: Mapping[str, str | None]  # the decimal mark
    # The column of the drug or reaction that "Dose 2" or "Outcome 2" is about. A column without one is shared.
    owners: Mapping[str, str]
    crosses_deny: bool  # an X is a "no"
    keeps_notes: bool = True

    @cached_property
    def present(self) -> frozenset[str | None]:
        return frozenset(self.targets.values())


def owners(targets: Mapping[str, str | None], as_written: Sequence[str]) -> dict[str, str]:
    """`as_written` are the headers before those that repeat were told apart."""
    headers, meant = list(targets), list(targets.values())
    numbers = [columns.number_in(header) for header in as_written]
    found = {}
    for naming, details in ((columns.DRUGS, columns.OF_DRUG), (("reaction",), columns.OF_REACTION)):
        heads = [at for at, target in enumerate(meant) if target in naming]
        for detail in details if len(heads) > 1 else ():
            places = [at for at, target in enumerate(meant) if target == detail]
            for at in places:
                if any(numbers[place] for place in places):
                    # Beside "Dose 2", a plain "Dose" is the first.
                    fitting = [head for head in heads if (numbers[head] or 1) == (numbers[at] or 1)]
                    # After the names of all drugs, "Dose 1" is the suspect drug's and not the concomitant one's.
                    fitting = fitting[:1] if sum(numbers[place] == numbers[at] for place in places) == 1 else fitting
                    fitting = _block_head(at, heads, numbers) or fitting
                elif len(places) > 1:
                    fitting = heads
                else:
                    fitting = heads[:1] if heads[0] < at < heads[1] else []
                if fitting:
                    found[headers[at]] = headers[max((head for head in fitting if head < at), default=fitting[0])]
    return found


def _block_head(at: int, heads: list[int], numbers: list[int | None]) -> list[int]:
    """The column of names that opens this detail's block, if it stands alone and bears the same number."""
    head = max((head for head in heads if head < at), default=0)
    opens = head in heads and head - 1 not in heads and numbers[head] == numbers[at]
    return [head] if opens else []
