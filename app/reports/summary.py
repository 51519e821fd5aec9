"""A hospital's monthly summary: who reported what, and how serious it was."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from app.case.dates import months_between, named_day
from app.case.fields import display_title, english_name
from app.case.model import CRITERIA
from app.reports.request import Term
from app.reports.selection import METHOD, Selection, substances
from app.reports.snapshot import SignedCase
from app.reports.tables import Column, Contents, Figure, Row, Table
from app.terminology.counting import key_of
from resources.translations import tr, tr_context, tr_later

_NOT_STATED, _EMPTY = tr_later("Not stated"), tr_later("No signed case matches.")
_METHOD = tr_later(
    "The figures count cases. Fatal cases are among the serious ones. A case with several suspect "
    "drugs, reactions or criteria stands under each, and once in a total. The ward is the reporter's "
    "department, or else the source's."
)
_NO_WARD = tr_later("No case names its ward. Fill in the reporter's department, or group by reporter.")
_Names = Callable[[SignedCase], Iterable[str | None]]


def contents(selection: Selection) -> Contents:
    cases, by_ward = selection.interval, selection.request.by == "ward"
    counted = substances(cases, selection.basis.register)

    def drugs(case: SignedCase) -> Iterable[str]:
        return (counted[drug.counted].name for drug in case.drugs)

    rows = []
    for name, members in _grouped(cases, lambda case: [case.ward if by_ward else case.reporter]):
        rows.append(Row((name, *_figures(members)), "group"))
        rows += [Row((drug, *_figures(some)), "member") for drug, some in _grouped(members, drugs)]
    if by_ward:
        title, heading, who = tr("By ward and drug"), tr("Ward and suspect drug"), tr_context("table", "Ward")
    else:
        title, heading, who = (
            tr("By reporter and drug"),
            tr("Reporter and suspect drug"),
            tr_context("table", "Reporter"),
        )
    # They are ordered by their codes, so that the report's id is the same in every language.
    by_code = _grouped(cases, lambda case: [english_name(case.profession or "")])
    professions = [(display_title(name), members) for name, members in by_code]
    criteria = [(display_title(name), [c for c in cases if name in c.criteria]) for name in CRITERIA]
    tables = [
        _table(title, heading, rows, cases, (who, tr_context("table", "Suspect drug"))),
        _flat(tr_context("table", "By drug"), tr_context("table", "Suspect drug"), _grouped(cases, drugs), cases),
        _by_reaction(selection),
        _flat(
            tr_context("table", "By seriousness"),
            tr_context("table", "Criterion"),
            [*criteria, (tr_context("table", "None"), [c for c in cases if not c.criteria])],
            cases,
        ),
        _flat(tr_context("table", "By profession"), tr("Reporter's profession"), professions, cases),
    ]
    if len(months := _by_month(selection)) > 1:
        tables.append(_flat(tr_context("table", "By month"), tr("Month of day zero"), months, cases))
    needs = tr(_NO_WARD) if by_ward and cases and not any(case.ward for case in cases) else ""
    return Contents(selection.counts(), tables, tuple(map(tr, (*METHOD, _METHOD))), needs, selection.remarks())


def _figures(cases: Sequence[SignedCase]) -> list[Figure]:
    return [
        Figure.of(case.number for case in cases),
        Figure.of(case.number for case in cases if case.criteria),
        Figure.of((case.number for case in cases if "death" in case.criteria), alarming=True),
        Figure.of(case.number for case in cases if not case.criteria),
    ]


def _grouped(cases: Sequence[SignedCase], names: _Names) -> list[tuple[str, list[SignedCase]]]:
    """The largest first, each under its commonest spelling. Those that name nothing come last."""
    groups: dict[str, list[SignedCase]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        named = {key_of(name): name for name in names(case) if name} or {"": tr(_NOT_STATED)}
        for key, name in named.items():
            groups[key].append(case)
            spellings[key][name] += 1
    order = sorted(groups, key=lambda key: (not key, -len(groups[key]), key))
    return [(spellings[key].most_common(1)[0][0], groups[key]) for key in order]


def _by_reaction(selection: Selection) -> Table:
    """By each reaction's own seriousness, or the nausea of a patient who died would read as fatal."""
    found: dict[Term, dict[int, bool]] = defaultdict(dict)
    for case in selection.interval:
        for term, serious in selection.terms(case).items():
            found[term][case.number] = serious
    rows = []
    for term, cases in sorted(found.items(), key=lambda each: (-len(each[1]), key_of(each[0].name))):
        parts = (Figure.of(number for number in cases if cases[number] == serious) for serious in (True, False))
        rows.append(Row((term.name, Figure.of(cases), *parts)))
    columns = (
        Column(heading, 16, "number")
        for heading in (
            tr_context("table", "Cases"),
            tr_context("table", "Serious reaction"),
            tr_context("table", "Not serious"),
        )
    )
    return Table(
        tr_context("table", "By reaction"), (Column(tr_context("table", "Reaction"), 44), *columns), rows, tr(_EMPTY)
    )


def _by_month(selection: Selection) -> list[tuple[str, list[SignedCase]]]:
    """A month without cases has its row too, from the first month that the workspace has any."""
    found: dict[date, list[SignedCase]] = defaultdict(list)
    for case in selection.interval:
        found[case.day.replace(day=1)].append(case)
    if not found:
        return []
    start = max(selection.request.since or min(found), min(case.day for case in selection.snapshot.cases.values()))
    return [(named_day(month.isoformat()[:7]), found[month]) for month in months_between(start, selection.until)]


def _flat(title: str, heading: str, groups: Sequence[tuple[str, list[SignedCase]]], cases: list[SignedCase]) -> Table:
    return _table(title, heading, [Row((name, *_figures(members))) for name, members in groups], cases)


def _table(
    title: str, heading: str, rows: list[Row], cases: list[SignedCase], group_heading: tuple[str, str] | None = None
) -> Table:
    rows = [*rows, Row((tr_context("table", "All cases"), *_figures(cases)), "total")] if cases else []
    return Table(title, (Column(heading, 44), *_figure_columns()), rows, tr(_EMPTY), group_heading)


def _figure_columns() -> tuple[Column, ...]:
    return tuple(
        Column(heading, 12, "number")
        for heading in (
            tr_context("table", "Cases"),
            tr_context("table", "Serious"),
            tr_context("table", "Fatal"),
            tr_context("table", "Not serious"),
        )
    )
