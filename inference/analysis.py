"""The result of analysing one text. Encoded as JSON, it is the format of `docs/reference/format.md`."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from inference.scheme import PARTICULAR

# One line of the JSON format, as it is read.
Document = dict[str, Any]
DateOrder = Literal["dmy", "mdy", "ymd"]
Device = Literal["auto", "cpu", "gpu"]


class Quantity(Struct, frozen=True, omit_defaults=True):
    """An amount in a UCUM unit. A frequency is the interval between two administrations."""

    amount: float
    unit: str
    # Doses only: what the amount measures. Absent where that is doubtful.
    basis: Literal["administration", "strength", "total"] | None = None
    comparator: Literal["<", "<=", ">", ">="] | None = None


class Entity(Struct, frozen=True, omit_defaults=True):
    """A half-open span of code points. `source` is `model`, `reviewer` or a rule's name; only the model has a score."""

    start: int
    end: int
    type: str
    source: str
    score: float | None = None
    assertion: str | None = None
    assertion_source: str | None = None  # a rule's name, where the assertion is not the span's source's
    uncertain: bool = False
    bleeding: bool = False
    role: str | None = None
    role_source: str | None = None  # a rule's name, where the role is not the span's source's
    kind: str | None = None
    value: str | Quantity | None = None
    value_source: str | None = None
    # A date that reads two ways has no `value`, and both readings here.
    ambiguous: tuple[str, ...] = ()
    method: str | None = None
    by: str | None = None
    # The rest is what the case model decided over the whole report.
    aside: bool = False  # it is nothing of the case, unless the reviewer says that it is
    name: str | None = None  # its thing's full name, on the one mention that names it
    episode: bool = False  # it begins a later episode of a reaction
    # A reaction's outcome or a drug's action, where the text tells it in words that are no span.
    outcome: str | None = None
    action: str | None = None
    fills: str | None = None  # the field of the case that it gives, such as `patient.death_date`

    @property
    def occurred(self) -> bool:
        return self.assertion in (None, "occurred")

    @property
    def layer(self) -> str:
        """Spans may overlap only where their layers differ."""
        return {"causality": "s", PARTICULAR: "p"}.get(self.type, "")

    def words(self, text: str) -> str:
        return text[self.start : self.end]


class Relation(Struct, frozen=True, omit_defaults=True):
    """`head` and `tail` index the entities."""

    type: str
    head: int
    tail: int
    source: str
    score: float | None = None


class Frame(Struct, frozen=True):
    """One regimen of one drug."""

    drug: int
    attributes: tuple[int, ...]


class Outcome(Struct, frozen=True):
    probability: float
    predicted: bool
    evidence: tuple[tuple[int, int], ...] = ()


class Prompt(Struct, frozen=True, omit_defaults=True):
    """Words that state a seriousness criterion or name an important event. A rule found them, so there is no score."""

    criterion: str  # an outcome's name, `congenital_anomaly`, `medically_important` or `warning_sign`
    start: int
    end: int
    source: str
    # Why the words do not count for this patient: `negated`, `hypothetical`, `other_person` or `history`.
    set_aside: str | None = None


class Triage(Struct, frozen=True):
    """How early a text should be read. A text that could not be assessed has no outcomes."""

    lang: str | None
    assessed: bool
    outcomes: dict[str, Outcome]
    look_first: bool
    # The probability of at least one of death, admission, threat to life and disability.
    serious: float | None = None
    # The eight combinations of death, hospitalisation and er_visit, such as `death+hospitalisation` and `none`.
    combinations: dict[str, float] = {}
    prompts: tuple[Prompt, ...] = ()


class Extraction(Struct, frozen=True):
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    frames: tuple[Frame, ...] = ()
    # The case model takes the report for a serious one. That moves it up the queue, and proposes no criterion.
    look_first: bool = False


def among(relations: Iterable[Relation], kept: Iterable[int]) -> list[Relation]:
    """The relations between the entities that are kept, which are numbered anew in this order."""
    new = {at: number for number, at in enumerate(kept)}
    both = (link for link in relations if link.head in new and link.tail in new)
    return [replace(link, head=new[link.head], tail=new[link.tail]) for link in both]
