"""Checks the signal statistics on real reports, and takes their processor time. See `docs/evaluation/features.md`.

Usage: python -m benchmarks.signals SHARED [vigipy] [reference] [rotavirus] [page]

`vigipy` needs that package, and `vigipy` and `reference` need SciPy.
"""

import csv
import gzip
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from app.signals import counts
from app.signals.measures import Measure, Tables, passes
from app.signals.population import Listed, Population
from app.signals.screening import Background, Basis, Options, OwnCases, Screening
from app.signals.verdicts import Subject
from app.terminology.counting import Counted, Vocabulary, key_of, without_salt

PAGE_CASES = 200_000


@cache
def table(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


@cache
def vaers(folder: Path) -> Population:
    rows = table(folder / "vaers_1990_2015.tsv.gz")
    years, unknown = [row[1] for row in rows], [None] * len(rows)
    drugs, terms = (["\n".join(dict.fromkeys(row[at].split("|"))) for row in rows] for at in (2, 3))
    return Population.of(range(-1, -len(rows) - 1, -1), years, unknown, unknown, [False] * len(rows), drugs, terms)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def all_measures(tables: Tables) -> dict[Measure, Any]:
    prior = tables.fit_prior()
    return {measure: tables.estimate(measure, prior) for measure in Measure}


def differences(name: str, ours: Any, theirs: Any, relative: bool = True) -> None:
    off = np.abs(ours / theirs - 1 if relative else ours - theirs).ravel()
    print(f"  {name}: {len(off):,} values differ by {np.median(off):.1e} in the median and {off.max():.1e} at most")


def beside_vigipy(folder: Path) -> None:
    reports = vaers(folder)
    counted, seconds = timed(lambda: counts.count(reports, reports.strata(())))
    print(f"VAERS: {len(reports):,} reports, whose {len(counted.drug):,} pairs are counted in {seconds:.2f} s")
    drug, reaction = (
        np.bincount(reports.drugs.term)[counted.drug],
        np.bincount(reports.reactions.term)[counted.reaction],
    )
    _compare(counted.tables.n, drug, reaction, len(reports), shrunk=True)
    a, b, c, d = np.array([row[2:] for row in table(folder / "faers_2023_counts.tsv.gz")], np.float64).T
    print(f"FAERS 2023: {len(a):,} tables")
    _compare(a, a + b, a + c, int((a + b + c + d)[0]), shrunk=False)


def _compare(a: Any, drug: Any, reaction: Any, total: int, shrunk: bool) -> None:
    import pandas as pd
    import vigipy
    from scipy.stats import gamma
    from vigipy.utils.Container import DataContainer

    ours, seconds = timed(lambda: all_measures(Tables.of_cells(a, drug - a, reaction - a, total - drug - reaction + a)))
    print(f"  Caselight: all four in {seconds:.2f} s")
    columns = {"events": a, "product_aes": drug, "count_across_brands": reaction}
    data = DataContainer(pd.DataFrame(columns | {"product_name": range(len(a)), "ae_name": 0}), total)
    for measure, method, names in (
        (Measure.PRR, vigipy.prr, ("PRR", "CI Lower", "CI Upper")),
        (Measure.ROR, vigipy.ror, ("ROR", "CI Lower", "CI Upper")),
        (Measure.IC, vigipy.bcpnn, ()),
        *[(Measure.EBGM, vigipy.gps, ("EBGM", "LowerBound", "UpperBound"))] * shrunk,
    ):
        result, seconds = timed(lambda: method(data, min_events=1))  # noqa: B023
        print(f"  vigipy: {measure.name} in {seconds:.2f} s")
        if names:
            theirs = result.all_signals.sort_values("Product")[list(names)].to_numpy().T
            whole = ~np.isnan(ours[measure].low)  # vigipy adds 0.5 to a table with a zero
            differences(f"{measure.name} and its bounds", np.array(ours[measure])[:, whole], theirs[:, whole])
    # vigipy's IC is the older one of Bate and others (1998), so SciPy checks this one.
    rate = drug * reaction / total + 0.5
    theirs = np.log2([(a + 0.5) / rate, *(gamma.ppf(chance, a + 0.5) / rate for chance in (0.025, 0.975))])
    differences("IC and its bounds, against SciPy", np.array(ours[Measure.IC]), theirs, relative=False)


def reference(folder: Path) -> None:
    """An event is the sum of its narrow terms, so a report with two of them counts twice."""
    from scipy.stats import mannwhitneyu

    rows = table(folder / "faers_2023_counts.tsv.gz")
    cells = np.array([row[2:] for row in rows], np.float64)
    prior, total = Tables.of_cells(*cells.T).fit_prior(), cells[0].sum()
    both, of_drug, of_term = defaultdict[tuple[str, str], float](float), defaultdict[str, dict[str, float]](dict), {}
    for (name, term, *_), (a, b, c, _) in zip(rows, cells.tolist(), strict=True):
        both[_substance(name), term] += a
        of_drug[_substance(name)][name], of_term[term] = a + b, a + c
    events = defaultdict[str, set[str]](set)
    for event, term, _, definition in table(folder / "reference_events.tsv.gz"):
        if not definition.endswith("broad") and term.upper() in of_term:
            events[event.lower()].add(term.upper())
    sets = defaultdict[str, list[list[float]]](list)
    for name, drug, event, positive in table(folder / "reference_pairs.tsv.gz"):
        if (terms := events[event.lower()]) and (reports := sum(of_drug[_substance(drug)].values())):
            a = min(sum(both[_substance(drug), term] for term in terms), reports)
            c = sum(of_term[term] for term in terms) - a
            for group in (name, "all"):
                sets[group].append([a, reports - a, c, total - reports - c, int(positive)])
    for name, pairs in sets.items():
        *four, truth = np.array(pairs).T
        tables, known, areas = Tables.of_cells(*four), truth > 0, []
        for measure in Measure:
            low = np.nan_to_num(tables.estimate(measure, prior).low, nan=0)  # a ratio without a case ranks last
            areas.append(
                f"{measure.name} {mannwhitneyu(low[known], low[~known])[0] / known.sum() / (~known).sum():.3f}"
            )
        print(
            f"{name}: {known.sum()} known and {(~known).sum()} negative pairs. Area under the curve: {', '.join(areas)}"
        )


@cache
def _substance(name: str) -> str:
    return without_salt(key_of(name)) or key_of(name)


def rotavirus(folder: Path) -> None:
    """Each year is screened with the reports until then alone, and with a prior that is fitted to those."""
    reports, none = vaers(folder), Population.of(*[()] * 7)
    own = OwnCases(none, np.zeros(0, bool), Listed.of_lines(()), Listed.of_lines(()))
    for year in range(1996, 2001):
        until = Background(reports.only(reports.month < 12 * (year + 1)), ())
        found = Screening(own, until, Options(basis=Basis.BACKGROUND), Vocabulary())
        for name in (term.name for term in found.reports.drugs.terms if term.name.startswith("RV")):
            if (row := found.row_of(Subject(name, Counted("Intussusception"), found.options.level))) is None:
                continue
            lows = (f"{each.name} {estimate.low[row]:.2f}" for each, estimate in found.estimates.items())
            passed = [each.name for each in Measure if passes(each, found.n, found.estimates[each])[row]]
            print(f"{year} {name}: {found.n[row]:.0f} reports; lower bounds {', '.join(lows)}; {passed}")


def page(folder: Path) -> None:
    """From turning to the page until its table and its first pair are painted, on an encrypted workspace."""
    from PySide6.QtWidgets import QApplication, QWidget

    from app.store.login import Login
    from app.store.workspace import Workspace
    from ui import theme
    from ui.panels.signals.page import SignalsPage
    from ui.session import ReviewSession

    application = QApplication(["", "-platform", "offscreen"])
    theme.follow_system()
    with tempfile.TemporaryDirectory() as scratch:
        with Workspace(Path(scratch), login := Login(passphrase="only for the benchmark"), create=True) as workspace:
            _fill(workspace, table(folder / "vaers_1990_2015.tsv.gz")[-PAGE_CASES:])
        vaers.cache_clear()
        table.cache_clear()
        with Workspace(Path(scratch), login) as workspace:
            shown = SignalsPage(ReviewSession(_window := QWidget(), workspace))
            shown.resize(1366, 620)
            shown.show()
            ticks = shown.controls.strata
            for name, act in (
                ("The page", shown.enter),
                ("Women only", lambda: shown.controls.sex.setCurrentIndex(1)),
                ("Also stratified by age", ticks["age"].toggle),
                ("Another pair", lambda: shown.table.selectRow(1)),
            ):
                start = time.process_time()
                act()
                while shown.busy:
                    time.sleep(0.02)
                    application.processEvents()
                shown.grab()
                print(f"{name}: {time.process_time() - start:.2f} s. {shown.note.text()}")


def _fill(workspace: Any, rows: list[list[str]]) -> None:
    """Only the rows that the page reads, for real reports with drawn ages, sexes and lots. Importing takes minutes."""
    from app.store import tables

    draw = random.Random(1)
    line = dict.fromkeys(("revision", "priority", "serious", "beyond_ticks", "bleeding"), 0)
    line |= {"stage": "analysed", "status": "submitted", "concern": "", "patient": "", "summary": ""}
    with workspace.database.writing() as connection:
        for start in range(0, len(rows), 5000):
            cases, counted, pairs = [], [], []
            for number, (name, year, vaccines, terms) in enumerate(rows[start : start + 5000], start + 1):
                lots = {drug: f"L{draw.randrange(400)}" for drug in vaccines.split("|")}
                key = {"case": number, "signed": True, "serious": draw.random() < 0.1}
                cases.append(line | {"number": number, "source_id": name, "case_number": name})
                counted.append(
                    key
                    | {"latest": True, "received": f"{year}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"}
                    | {"age": draw.randrange(90), "sex": draw.choice(("female", "male")), "died": False}
                    | {"completeness": 0.7, "drugs": "\n".join(lots), "reactions": terms.replace("|", "\n")}
                    | {"lots": "\n".join(map("\t".join, lots.items())), "unlabelled": ""}
                )
                each = [(drug, term) for drug in lots for term in terms.split("|")]
                pairs += [
                    key | {"place": place, "drug": drug, "product": drug, "reaction": term, "lots": lots[drug]}
                    for place, (drug, term) in enumerate(each)
                ]
            for target, made in ((tables.cases, cases), (tables.counted_cases, counted), (tables.pairs, pairs)):
                connection.execute(target.insert(), made)


PARTS = {"vigipy": beside_vigipy, "reference": reference, "rotavirus": rotavirus, "page": page}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part](Path(sys.argv[1], "signals"))
