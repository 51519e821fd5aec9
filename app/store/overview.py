"""The workspace in figures."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import compress

from sqlalchemy import select

from app.case.fields import FIELD_BY_NAME, display_title
from app.case.states import CaseStatus, Stage
from app.review.queue_entry import KEY_FIELDS
from app.store import queue
from app.store.tables import cases, findings
from app.store.workspace import Workspace
from app.terminology.counting import Counted, Vocabulary
from app.terminology.hierarchy import Meddra
from resources.translations import tr, tr_later

_FATES = {
    "accepted": tr_later("Accepted"),
    "corrected": tr_later("Corrected"),
    "rejected": tr_later("Rejected"),
    "added": tr_later("Added"),
}
_DEADLINES = {
    tr_later("Overdue"): -1,
    tr_later("Within 3 days"): 3,
    tr_later("Within 15 days"): 15,
    tr_later("After 15 days"): 10**6,
}
_AT_ONCE = 2000
_NO_CLOCK = tr_later("Clock unknown")
_OF_DRUG = tr_later("Drug {field}")
_SUBJECTS = {"reactions": tr_later("Reaction {field}"), "dosages": _OF_DRUG, "drugs": _OF_DRUG}


@dataclass(frozen=True)
class Overview:
    workload: dict[str, int]
    deadlines: dict[str, int]
    drugs: dict[str, int]
    reactions: dict[str, int]
    suggestions: dict[str, int]
    # The share of analysed cases that fill each field: as imported, and with what the narrative adds.
    completeness: dict[str, tuple[float, float]]


def overview(workspace: Workspace, meddra: Meddra | None = None) -> Overview:
    drugs, reactions, fates = Counter[str](), Counter[str](), Counter[str]()
    vocabulary = Vocabulary(meddra, workspace.settings.products)
    filled: Counter[tuple[int, int]] = Counter()
    deadlines = dict.fromkeys([*_DEADLINES, _NO_CLOCK], 0)
    days = Counter[str]()
    names = ("drug_terms", "reaction_terms", "filled_before", "filled_after", *_FATES)
    query = select(*cases.c["status", "stage", "due", "serious"], *findings.c[names]).join_from(cases, findings)
    query = query.where(cases.c.status != CaseStatus.CLOSED).execution_options(yield_per=_AT_ONCE)
    with workspace.database.reading() as connection:
        # Column by column, which leaves the counting to compiled code.
        for rows in connection.execute(query).partitions():
            status, stage, due, serious, drug_terms, reaction_terms, before, after, *decided = zip(*rows, strict=True)
            drugs.update(filter(None, drug_terms))
            reactions.update(filter(None, reaction_terms))
            fates.update(dict(zip(_FATES, map(sum, decided), strict=True)))
            filled.update(compress(zip(before, after, strict=True), map(Stage.ANALYSED.__eq__, stage)))
            days.update(filter(None, due))
            unclocked = compress(zip(status, due, strict=True), serious)
            deadlines[_NO_CLOCK] += sum(not day and name != CaseStatus.SUBMITTED for name, day in unclocked)
    for day, count in days.items():
        left = (date.fromisoformat(day) - date.today()).days
        deadlines[next(name for name, most in _DEADLINES.items() if left <= most)] += count

    def share(bit: int, side: int) -> float:
        return sum(count for masks, count in filled.items() if masks[side] >> bit & 1) / max(filled.total(), 1)

    counts = queue.counts(workspace)
    statuses = [name for name in CaseStatus if name in counts or name != CaseStatus.AWAITING_APPROVAL]
    return Overview(
        {display_title(name): counts.get(name, 0) for name in statuses},
        {tr(name): count for name, count in deadlines.items()},
        _commonest(drugs, vocabulary.drugs),
        _commonest(reactions, vocabulary.reactions),
        {tr(_FATES[fate]): count for fate, count in fates.items()},
        {_label(*key): (share(bit, 0), share(bit, 1)) for bit, key in enumerate(KEY_FIELDS)},
    )


def _commonest(lists: Counter[str], join: Callable[[Counter[Counted]], dict[Counted, Counted]]) -> dict[str, int]:
    """`lists` says how many cases have each list of terms. A case counts once for a term, however it words it."""
    lines, found = Counter[str](), Counter[str]()
    for listed, count in lists.items():
        for line in listed.splitlines():
            lines[line] += count
    terms = join(Counter({Counted.from_line(line): count for line, count in lines.items()}))
    names = {stored.line: term.name for stored, term in terms.items()}
    for listed, count in lists.items():
        for name in dict.fromkeys(names[line] for line in listed.splitlines()):
            found[name] += count
    return dict(found.most_common(10))


def _label(section: str, name: str) -> str:
    spec = FIELD_BY_NAME[section][name]
    return tr(_SUBJECTS[section], field=spec.inner_label) if section in _SUBJECTS and name != "name" else spec.label
