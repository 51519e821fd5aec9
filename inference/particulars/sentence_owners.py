"""Whom each sentence tells of, in a report on several people. It is a first guess, which the reviewer corrects."""

import re
from collections.abc import Iterator, Sequence

from inference.particulars.patterns import choices, pattern, plain

# Each person is a number from 1. A sentence that concerns them all has EVERYONE.
EVERYONE = 0
PARENT, CHILD = 1, 2
MOST_PATIENTS = 20
_LONG_WORD = re.compile(r"[^\W\d]{5,}")


def of_patients(sentences: Sequence[str]) -> Iterator[int]:
    """A patient is brought in by a number, as "another", or with an age of their own, and has all up to the next."""
    current, last, ages = EVERYONE, 0, dict[int, str]()
    for sentence in (plain(each).text for each in sentences):
        named = {int(str(match.lastgroup)[1:]) for match in choices("nth_patient").finditer(sentence)}
        said = [re.sub(r"\D", "", match[0]) for match in pattern("{SOMEONES_AGE}").finditer(sentence)]
        if len(named) == 1:
            current = named.pop()
        elif named or len(set(said)) > 1 or pattern("{EVERY_PATIENT}|{ABOUT_THE_REPORT}").search(sentence):
            current = EVERYONE
        elif pattern("{ANOTHER_PATIENT}").search(sentence):
            current = max(last, 1) + 1
        elif said and (current == EVERYONE or ages.get(current, said[0]) != said[0]):
            current = next((patient for patient, age in ages.items() if age == said[0]), last + 1)
        current = min(current, MOST_PATIENTS)
        if said and current:
            ages.setdefault(current, said[0])
        last = max(last, current)
        yield current


def of_parent_and_child(sentences: Sequence[str]) -> Iterator[int]:
    """A sentence that names neither is about the child if it takes up the child's words, and else goes on as before."""
    current, words = PARENT, {PARENT: set[str](), CHILD: set[str]()}
    for sentence in (plain(each).text for each in sentences):
        parent, child = (bool(pattern(part).search(sentence)) for part in ("{THE_PARENT}", "{THE_CHILD}"))
        own = set(_LONG_WORD.findall(sentence.lower()))
        if parent or child:
            current = CHILD if child else PARENT
        elif own & words[CHILD] - words[PARENT]:
            current = CHILD
        about_both = (parent and child) or (not parent and not child and pattern("{ABOUT_THE_REPORT}").search(sentence))
        words[PARENT if about_both else current] |= own
        yield EVERYONE if about_both else current
