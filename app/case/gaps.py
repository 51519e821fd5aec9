"""The gaps of an export. A large one has millions, so all are counted by their reason and only some are kept."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from app.case.problems import Problem, labelled
from resources.translations import tr, tr_plural

LISTED = 200
EXAMPLES = 3
# For one element. Some messages list what a source sent, and so could differ in every case.
REASONS = 50
_PARTICULARS = re.compile(r"“.*”|«.*»|\d[\d,.\u202f]*")


@dataclass
class _Reason:
    count: int = 0
    examples: list[Problem] = field(default_factory=list)  # each of another case


class GapLog(list[Problem]):
    """The list holds the first `LISTED`. `total` and `lines` tell of them all."""

    def __init__(self, gaps: Iterable[Problem] = ()) -> None:
        super().__init__()
        self.total = 0
        self._reasons: dict[tuple[bool, str], dict[str | None, _Reason]] = defaultdict(lambda: defaultdict(_Reason))
        self.note(gaps)

    def note(self, gaps: Iterable[Problem]) -> None:
        for gap in gaps:
            self.total += 1
            if self.total <= LISTED:
                self.append(gap)
            known, words = self._reasons[gap.blocking, gap.element], _general(_without_subject(gap))
            reason = known[words if words in known or len(known) < REASONS else None]
            reason.count += 1
            if len(reason.examples) < EXAMPLES and all(each.case_id != gap.case_id for each in reason.examples):
                reason.examples.append(gap)

    def lines(self) -> list[str]:
        """Each gap where they are few. Otherwise each reason with its count, first those that stop a final export."""
        if self.total <= LISTED:
            return [labelled(gap.case_id or tr("Batch"), labelled(gap.element, gap.message)) for gap in self]
        reasons = [(words, reason) for known in self._reasons.values() for words, reason in known.items()]
        reasons.sort(key=lambda pair: (not pair[1].examples[0].blocking, -pair[1].count))
        return [_counted(reason, mixed=words is None) for words, reason in reasons]


def _counted(reason: _Reason, mixed: bool) -> str:
    first = reason.examples[0]
    cases = ", ".join(gap.case_id or tr("the batch") for gap in reason.examples)
    times = tr_plural("Once, in {cases}", "{n} times, first in {cases}", reason.count, cases=cases)
    words = tr("Other reasons, such as: {reason}", reason=_without_subject(first)) if mixed else _without_subject(first)
    return f"{labelled(first.element, words)} ({times})"


def _without_subject(gap: Problem) -> str:
    return gap.message.removeprefix(labelled(gap.subject, ""))


@lru_cache(maxsize=256)
def _general(message: str) -> str:
    return _PARTICULARS.sub("", message)
