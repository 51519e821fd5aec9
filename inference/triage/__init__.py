"""The fast reading of a narrative that orders the queue: outcomes, stated criteria and important events."""

from inference.triage.events import IMPORTANT_EVENTS
from inference.triage.triager import Triager

__all__ = ["IMPORTANT_EVENTS", "Triager"]
