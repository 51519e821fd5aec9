"""How the page words measures, alerts and bands."""

import math
from itertools import pairwise

from app.case.problems import labelled
from app.signals.alerts import Alert
from app.signals.measures import Estimate, Measure
from app.signals.population import AGE_BANDS
from app.signals.series import ONSET_BANDS
from resources.translations import formats, tr, tr_context

NO_VALUE = "–"
# Each with its word in the table, its sentence and its tone. The gravest comes first.
ALERTS = {
    Alert.DESIGNATED: (
        tr("Designated"),
        tr("A designated medical event, of which one case deserves a look."),
        "danger",
    ),
    Alert.UNLABELLED: (tr("Unlabelled"), tr("Serious, and not in the product's label."), "danger"),
    Alert.LOT: (tr("Lot"), tr("Several cases come from one lot."), "warning"),
    Alert.IMPORTANT: (tr("Important"), tr("On the list of important medical events."), "warning"),
    Alert.DISPROPORTIONATE: (tr("Stands out"), tr("Reported more often than with other drugs."), "accent"),
}
INTERVALS = {
    each: tr(
        "{measure}, {level} bounds", measure=each.name, level=formats.percent(0.9 if each == Measure.EBGM else 0.95)
    )
    for each in Measure
}
SUBGROUPS = {
    "all": tr_context("cases", "All"),
    "female": tr_context("subgroup", "Female"),
    "male": tr_context("subgroup", "Male"),
    "children": tr("Under 18"),
    "adults": tr("18 to 64"),
    "elderly": tr("65 and over"),
    "serious": tr_context("subgroup", "Serious"),
}


def counted(name: str, count: int) -> str:
    return labelled(name, formats.number(count))


def figure(value: float) -> str:
    if math.isnan(value):
        return NO_VALUE
    return formats.number(value, 2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0).replace("-", "−")


def bounded(estimate: Estimate, at: int) -> str:
    value, low, high = (figure(each[at]) for each in estimate)
    return value if low == NO_VALUE else tr("{value} ({low} to {high})", value=value, low=low, high=high)


def why_no_value(drug_only: int, reaction_only: int, neither: int) -> str:
    if not reaction_only + neither:
        return tr("Needs cases of other drugs")
    if not reaction_only:
        return tr("Needs a case of it with another drug")
    if not drug_only:
        return tr("Needs a case of this drug without it")
    return tr("Needs a case with neither") if not neither else tr("Needs more cases in each stratum")


def _bands(starts: tuple[int, ...]) -> list[str]:
    spans = (f"{a}–{b - 1}" if b > a + 1 else str(a) for a, b in pairwise(starts))
    return [*spans, f"{starts[-1]}+"]


AGES = _bands((0, *AGE_BANDS))
ONSETS = [tr("Before"), *_bands(ONSET_BANDS)]
