"""The EU's masking of personal data: the closed lists of GVP module VI, addendum II. Nothing else may be masked."""

from app.e2b.bindings import mailbox
from app.e2b.blocks import Block, clear

_REPORTER = (
    *("C.2.r.1.1", "C.2.r.1.2", "C.2.r.1.3", "C.2.r.1.4"),
    *("C.2.r.2.1", "C.2.r.2.2", "C.2.r.2.3", "C.2.r.2.6", "C.2.r.2.7"),
)
_PATIENT_AND_PARENT = ("D.1.1.1", "D.1.1.2", "D.1.1.3", "D.10.1")
_SENDER = (*(f"C.3.3.{number}" for number in range(2, 6)), *(f"C.3.4.{number}" for number in range(1, 8)))
# Where a file puts a number that no element holds: a second telephone, or an extension.
_SENDER_NUMBERS = (
    "C.3.4.contacts",
    *(f"R2.sender{line}{part}" for line in ("tel", "fax") for part in ("extension", "countrycode")),
)


def mask(report: Block, *, sender: bool = True) -> None:
    for reporter in report.get("C.2.r", ()):
        if mailbox(reporter):
            reporter["_email_withheld"] = True
        clear(reporter, "C.2.r.2.contacts")
        _mask(reporter, _REPORTER)
    _mask(report, _PATIENT_AND_PARENT)
    if sender:
        clear(report, *_SENDER, *_SENDER_NUMBERS)


def _mask(block: Block, elements: tuple[str, ...]) -> None:
    """`MSK` says that a value is held and withheld, so an element without a value stays as it is."""
    for element in elements:
        if element in block:
            clear(block, element)
            block[f"{element}@null"] = "MSK"
