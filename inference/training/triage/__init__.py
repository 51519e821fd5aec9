"""Makes and scores the `triage.*` files of a pack."""

from inference.training.triage.fitting import train
from inference.training.triage.scores import report

__all__ = ["report", "train"]
