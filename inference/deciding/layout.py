"""The case model's inputs and outputs, which training and analysis must agree on."""

from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from inference import scheme

Array = TypeVar("Array")

# The model reads a list of nodes: the report as a whole, and then its spans in the text's order.
NODE_TYPES = (*scheme.TYPES, "causality", "report")
REPORT = 0
# A span of one of these types can name a thing of the case. Where several share the words, the first type here does.
MENTION_TYPES = ("ade", "disease", "drug", "test_name", "procedure", "body_site", "test_result", "severity")

FINDING_PARTS = ("reaction", "sign", "history")
DRUG_PARTS = ("suspect", "concomitant", "past", "treatment")
PARTS = ("none", *FINDING_PARTS, *DRUG_PARTS)

# What is asked of a thing, or of the report: each question with its answers.
QUESTIONS: dict[str, tuple[str | bool | None, ...]] = {
    "part": PARTS,
    "outcome": (None, "recovered", "recovering", "not_recovered", "sequelae", "fatal"),
    "action": (None, "withdrawn", "reduced", "increased", "unchanged"),
    "sex": (None, "female", "male"),
    "serious": (False, True),
}
WIDTHS = [len(answers) for answers in QUESTIONS.values()]
COLUMNS = {
    name: slice(end - width, end) for name, width, end in zip(QUESTIONS, WIDTHS, accumulate(WIDTHS), strict=True)
}
# What is asked of one mention: whether it is the one to name its thing, and whether it tells of a later episode.
MENTION_SCORES = ("naming", "episode")
# What is asked of a pair of nodes. `dosing` is a drug's dose, frequency or route, and `start` a drug's or a
# reaction's. The report has the patient's `age`, the date of death as its `end`, and its `cause` of death.
LINKS = ("same", "sign_of", "indication", "dosing", "start", "end", "age", "cause", "assesses")

# A name begins and ends within so many tokens of the first and the last token of its span.
START_OFFSETS, END_OFFSETS = range(-10, 6), range(-5, 13)


class Nodes(NamedTuple, Generic[Array]):
    """The graph's inputs beside the encoder's vectors."""

    borders: Array  # node: its first and last token, those of its sentence, and the first of its line
    types: Array
    traits: Array  # node, trait
    pairs: Array  # node, node, trait
    distances: Array  # node, node, kind of distance
    meanings: Array  # node: the coding model's vector of its words, which knows synonyms that the encoder does not


class Scores(NamedTuple, Generic[Array]):
    """The graph's outputs, all logits."""

    answers: Array  # node, each answer of each question
    mentions: Array  # node, MENTION_SCORES
    starts: Array  # node, START_OFFSETS
    ends: Array  # node, END_OFFSETS
    links: Array  # node, node, LINKS
