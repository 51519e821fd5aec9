"""How the page words measures, alerts and bands."""

import math
from itertools import pairwise

from app.signals.alerts import Alert
from app.signals.measures import Estimate, Measure
from app.signals.population import AGE_BANDS
from app.signals.series import ONSET_BANDS

NO_VALUE = "–"
# Each with its word in the table, its sentence and its tone. The gravest comes first.
ALERTS = {
    Alert.DESIGNATED: ("Designated", "A designated medical event, of which one case deserves a look.", "danger"),
    Alert.UNLABELLED: ("Unlabelled", "Serious, and not in the product's label.", "danger"),
    Alert.LOT: ("Lot", "Several cases come from one lot.", "warning"),
    Alert.IMPORTANT: ("Important", "On the list of important medical events.", "warning"),
    Alert.DISPROPORTIONATE: ("Stands out", "Reported more often than with other drugs.", "accent"),
}
INTERVALS = {
    Measure.PRR: "PRR, 95% bounds",
    Measure.ROR: "ROR, 95% bounds",
    Measure.IC: "IC, 95% bounds",
    Measure.EBGM: "EBGM, 90% bounds",
}
SUBGROUPS = {
    **{"all": "All", "female": "Female", "male": "Male", "children": "Under 18", "adults": "18 to 64"},
    **{"elderly": "65 and over", "serious": "Serious"},
}


def figure(value: float) -> str:
    if math.isnan(value):
        return NO_VALUE
    return f"{value:,.{2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0}f}".replace("-", "−")


def bounded(estimate: Estimate, at: int) -> str:
    value, low, high = (figure(each[at]) for each in estimate)
    return value if low == NO_VALUE else f"{value} ({low} to {high})"


def why_no_value(drug_only: int, reaction_only: int, neither: int) -> str:
    if not reaction_only + neither:
        return "Needs cases of other drugs"
    if not reaction_only:
        return "Needs a case of it with another drug"
    if not drug_only:
        return "Needs a case of this drug without it"
    return "Needs a case with neither" if not neither else "Needs more cases in each stratum"


def _bands(starts: tuple[int, ...]) -> list[str]:
    spans = (f"{a}–{b - 1}" if b > a + 1 else str(a) for a, b in pairwise(starts))
    return [*spans, f"{starts[-1]}+"]


AGES = _bands((0, *AGE_BANDS))
ONSETS = ["Before", *_bands(ONSET_BANDS)]
