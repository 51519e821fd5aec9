"""The statistics, against worked examples and SciPy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.signals import alerts, counts, gamma, prior
from app.signals.measures import Measure, Tables
from app.signals.population import Listed, Population
from app.signals.prior import Prior


def measured(*cells):
    tables = Tables.of_cells(*(np.array([each]) for each in cells))
    return {measure: [float(each[0]) for each in tables.estimate(measure, Prior())] for measure in Measure}


def test_a_worked_table():
    found = measured(20, 80, 100, 9800)
    reach = math.exp(1.959964 * math.sqrt(1 / 20 + 1 / 80 + 1 / 100 + 1 / 9800))
    assert found["ror"] == pytest.approx([24.5, 24.5 / reach, 24.5 * reach])
    reach = math.exp(1.959964 * math.sqrt(1 / 20 - 1 / 100 + 1 / 100 - 1 / 9900))
    assert found["prr"] == pytest.approx([19.8, 19.8 / reach, 19.8 * reach])
    # 25.215 and 60.561 are the tabled bounds of chi-squared with 41 degrees of freedom.
    assert found["ic"] == pytest.approx([math.log2(each / 1.7) for each in (20.5, 25.215 / 2, 60.561 / 2)], abs=1e-4)


def test_strata_take_a_confounder_away():
    cells = [90, 1], [10, 9], [9, 10], [1, 90]
    assert measured(*map(sum, cells))["ror"][1] > 10
    found = measured(*cells)
    assert (found["ror"][0], found["prr"][0], found["ic"][0]) == pytest.approx((1, 1, 0))


def test_the_stratified_bounds_are_those_of_the_textbook_formulas():
    a, b, c, d = cells = np.array([[12, 0, 7], [30, 9, 2], [8, 4, 0], [200, 50, 31]], float)
    n = cells.sum(axis=0)
    p, q, r, s = (a + d) / n, (b + c) / n, a * d / n, b * c / n
    of_odds = (p @ r / r.sum() ** 2 + (p @ s + q @ r) / (r.sum() * s.sum()) + q @ s / s.sum() ** 2) / 2
    above, below = (a * (c + d) / n).sum(), (c * (a + b) / n).sum()
    of_risk = (((a + b) * (c + d) * (a + c) - a * c * n) / n**2).sum() / (above * below)
    found = measured(*cells)
    for name, value, variance in (("ror", r.sum() / s.sum(), of_odds), ("prr", above / below, of_risk)):
        assert found[name][:2] == pytest.approx([value, value * math.exp(-1.959964 * math.sqrt(variance))])


@pytest.mark.parametrize(
    ("cells", "without_bounds"),
    [
        ((3, 5, 0, 9), {"prr", "ror"}),
        ((3, 0, 2, 9), {"prr", "ror"}),
        ((3, 5, 2, 0), {"ror"}),
        ((3, 5, 0, 0), {*Measure}),
    ],
)
def test_a_zero_cell_gives_no_made_up_number(cells, without_bounds):
    assert {name for name, (_, low, _) in measured(*cells).items() if math.isnan(low)} == without_bounds


def test_the_gamma_functions_agree_with_scipy():
    stats, special = pytest.importorskip("scipy.stats"), pytest.importorskip("scipy.special")
    draw = np.random.default_rng(1)
    shapes, rates = np.exp(draw.uniform(-2, 11, (2, 300))), np.exp(draw.uniform(-4, 9, (2, 300)))
    weights = (first := draw.uniform(0, 1, 300)) * [[1], [-1]] + [[0], [1]]
    assert gamma.log_gamma(shapes) == pytest.approx(special.gammaln(shapes), abs=1e-9)
    assert gamma.digamma(shapes) == pytest.approx(special.digamma(shapes), abs=1e-9)
    for chance in (0.05, 0.95):
        below = stats.gamma.cdf(gamma.quantile(chance, weights, shapes, rates) * rates, shapes)
        assert first * below[0] + (1 - first) * below[1] == pytest.approx(chance, abs=1e-6)


def test_the_prior_is_found_again_from_counts_that_it_made():
    draw, size = np.random.default_rng(2), 60_000
    expected = np.exp(draw.normal(0, 1.5, size))
    n = draw.poisson(expected * np.where(draw.random(size) < 0.2, draw.gamma(1, 5, size), draw.gamma(4, 0.25, size)))
    fitted = prior.fit(n[n > 0].astype(float), expected[n > 0])
    assert fitted == pytest.approx(Prior(1, 0.2, 4, 4, 0.2), rel=0.25)
    ebgm, low, high = prior.posterior(fitted, np.array([1.0, 500.0]), np.array([0.01, 50.0]))
    assert ebgm[0] < 10 and low[0] < 2 and ebgm[1] == pytest.approx(10, rel=0.02) and low[1] < 10 < high[1]


names = st.frozensets(st.sampled_from("abcd"), min_size=1)


@given(st.lists(st.tuples(names, names, st.sampled_from([None, "male", "female"])), min_size=1, max_size=25))
def test_counting_all_pairs_at_once_equals_counting_each_by_hand(reports):
    drugs, reactions, sexes = zip(*reports, strict=True)
    none = [None] * len(reports)
    lines = (["\n".join(sorted(each)) for each in side] for side in (drugs, reactions))
    population = Population.of(range(1, len(reports) + 1), none, none, sexes, none, *lines)
    found = counts.count(population, population.strata(["sex"]))
    assert len(found.drug) == len({(d, r) for ds, rs, _ in reports for d in ds for r in rs})
    cells = np.zeros((4, len(found.drug), 3))
    for row, (drug, reaction) in enumerate(zip(found.drug, found.reaction, strict=True)):
        for ds, rs, sex in reports:
            cell = 2 * (population.drugs.terms[drug].name not in ds) + (
                population.reactions.terms[reaction].name not in rs
            )
            cells[cell, row, [None, "male", "female"].index(sex)] += 1
    fitted = found.tables.fit_prior()
    for measure in Measure:
        ours, by_hand = (np.array(each.estimate(measure, fitted)) for each in (found.tables, Tables.of_cells(*cells)))
        assert ours == pytest.approx(by_hand, nan_ok=True, abs=1e-6)


@pytest.mark.parametrize(("others", "raised"), [(9, True), (10, False)])
def test_a_lot_is_held_against_the_other_lots_once_there_are_enough(others, raised):
    assert bool(clusters(["A"] * 3 + [f"B{at}" for at in range(others)], ["Rash"] * (3 + others))) == raised


@pytest.mark.parametrize(("on_the_lot", "raised"), [(3, False), (4, True)])
def test_a_lot_is_raised_by_fishers_test(on_the_lot, raised):
    """Of 9 on the lot and 28 elsewhere, the chances are 0.011 and 0.002."""
    found = clusters(["A"] * 9 + ["B"] * 28, ["Rash"] * on_the_lot + [f"R{at}" for at in range(37 - on_the_lot)])
    assert found == [("drug", 0, "A", on_the_lot)] * raised


def clusters(lots, reactions):
    none = [None] * len(lots)
    cases = Population.of(range(len(lots)), none, none, none, none, ["drug"] * len(lots), reactions)
    return list(alerts.lot_clusters(cases, Listed.of_lines([f"drug\t{lot}" for lot in lots])))
