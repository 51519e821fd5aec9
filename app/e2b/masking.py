"""The EU's masking of personal data (GVP module VI, addendum II)."""

from app.e2b.blocks import Block, clear
from app.e2b.elements import RULES

_REPORTER = [element for element in RULES if element.startswith(("C.2.r.1", "C.2.r.2"))]
_RECORD_NUMBERS = [element for element in RULES if element.startswith("D.1.1.")]


def mask(report: Block) -> None:
    """`MSK` says that a value is held and withheld, so an element without a value stays as it is."""
    for reporter in report.get("C.2.r", ()):
        clear(reporter, "C.2.r.2.contacts")
        _mask(reporter, _REPORTER)
    _mask(report, _RECORD_NUMBERS)


def _mask(block: Block, elements: list[str]) -> None:
    for element in elements:
        if element in block:
            clear(block, element)
            block[f"{element}@null"] = "MSK"
