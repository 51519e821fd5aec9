"""The calibration plot: the probability that was given against how often the box was ticked."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.training.triage.examples import Floats

BORDERS = (0.02, 0.1, 0.25, 0.45, 0.65, 0.85)
FEWEST_DRAWN = 8
TITLES = {
    "death": "Death",
    "hospitalisation": "Hospitalisation",
    "er_visit": "Emergency visit",
    "life_threatening": "Life-threatening",
    "disability": "Disability",
    "serious": "Any serious outcome",
}


class Curve(NamedTuple):
    """One value for each band of probability that holds a report."""

    given: NDArray[np.float64]
    observed: NDArray[np.float64]
    reports: NDArray[np.intp]

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.given - self.observed), weights=self.reports))


Curves = dict[str, Curve]


def reliability(chances: Floats, truth: Floats) -> Curve:
    _, bands, reports = np.unique(np.digitize(chances, BORDERS), return_inverse=True, return_counts=True)
    return Curve(np.bincount(bands, chances) / reports, np.bincount(bands, truth) / reports, reports)


def draw(corpora: dict[str, Curves], path: Path) -> None:
    from matplotlib.figure import Figure  # a site's training loads this package too, and its kit has no matplotlib

    figure = Figure(figsize=(9, 6.2), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True, sharey=True).ravel()
    for axes, (name, title) in zip(panels, TITLES.items(), strict=True):
        axes.plot((0, 1), (0, 1), color="0.75", linewidth=1)
        for (corpus, curves), marker in zip(corpora.items(), "os", strict=True):
            given, observed, reports = (values[curves[name].reports >= FEWEST_DRAWN] for values in curves[name])
            spread = np.sqrt(observed * (1 - observed) / reports)
            axes.errorbar(given, observed, spread, marker=marker, markersize=4, linewidth=1.2, label=f"{corpus} dev")
        axes.set(title=title, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    panels[0].legend(frameon=False)
    figure.supxlabel("Probability given")
    figure.supylabel("Share with the box ticked (± standard error)")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
