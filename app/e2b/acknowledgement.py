"""What a receiver answers, in E2B(R3) or E2B(R2)."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from app.e2b import xml_stream
from app.e2b.xml_tree import Element
from app.errors import UserError
from resources.translations import tr


@dataclass(frozen=True)
class Acknowledgement:
    message_id: str | None  # None where it holds for every case of the batch
    batch: str | None
    accepted: bool
    reason: str | None = None
    reference: str | None = None  # the receiver's own number for the case
    in_faulty_batch: bool = field(default=False, compare=False)  # something in its batch was refused


@dataclass(frozen=True)
class _Layout:
    """Paths below an element that answers one case, or the batch. `@` names an attribute."""

    tag: str
    target: str
    code: str
    reason: str
    verdicts: dict[str, str]
    reference: str = ""


_R3_CODE, _R3_REASON = "acknowledgement@typeCode", "acknowledgement/acknowledgementDetail/text"
_LAYOUTS = {
    "MCCI_IN200101UV01": (
        _Layout(
            "MCCI_IN000002UV01",
            "acknowledgement/targetMessage/id@extension",
            _R3_CODE,
            _R3_REASON,
            {"CA": "accepted", "CR": "refused", "CE": "refused"},
            "id@extension",
        ),
        _Layout(
            "MCCI_IN200101UV01",
            "acknowledgement/targetBatch/id@extension",
            _R3_CODE,
            _R3_REASON,
            {"AA": "accepted", "AE": "in part", "AR": "refused"},
        ),
    ),
    "ichicsrack": (
        _Layout(
            "reportacknowledgment",
            "safetyreportid",
            "reportacknowledgmentcode",
            "errormessagecomment",
            {"01": "accepted", "02": "refused"},
            "localreportnumb",
        ),
        _Layout(
            "messageacknowledgment",
            "icsrmessagenumb",
            "transmissionacknowledgmentcode",
            "parsingerrormessage",
            {"01": "accepted", "02": "in part", "03": "refused"},
        ),
    ),
}
ROOTS = tuple(_LAYOUTS)


def is_acknowledgement(path: xml_stream.File) -> bool:
    """False for a file that cannot be read, since import then names the cause."""
    try:
        return xml_stream.root_name(path) in ROOTS
    except (UserError, OSError):
        return False


def read_acknowledgement(path: xml_stream.File) -> list[Acknowledgement]:
    if (root := xml_stream.root_name(path)) not in ROOTS:
        raise UserError(tr("It is not an E2B acknowledgement."))
    case, batch = _LAYOUTS[root]
    wholes = list(_verdicts(path, batch))
    number, verdict, reason, _ = wholes[0] if wholes else (None, None, None, None)
    answers = [
        Acknowledgement(name, number, said == "accepted", why, ours) for name, said, why, ours in _verdicts(path, case)
    ]
    if not all(answer.message_id for answer in answers) or not (answers or number):
        raise UserError(tr("This acknowledgement does not say which case or batch it answers."))
    if verdict == "refused" or not answers:
        # Nothing of a refused batch was loaded, whatever is said of single cases.
        reasons = [reason, *(f"{answer.message_id}: {answer.reason}" for answer in answers if answer.reason)]
        return [Acknowledgement(None, number, verdict == "accepted", "\n".join(filter(None, reasons)) or None)]
    faulty = verdict == "in part" or not all(answer.accepted for answer in answers)
    return [
        replace(answer, in_faulty_batch=faulty, reason=answer.reason if answer.accepted else answer.reason or reason)
        for answer in answers
    ]


def _verdicts(path: xml_stream.File, layout: _Layout) -> Iterator[tuple[str | None, str, str | None, str | None]]:
    for element in xml_stream.elements(path, layout.tag):
        if (code := _value(element, layout.code)) not in layout.verdicts:
            raise UserError(
                tr(
                    "Its acknowledgement code is {code}, not one of {codes}.",
                    code=code or tr("missing"),
                    codes=", ".join(layout.verdicts),
                )
            )
        reference = _value(element, layout.reference) if layout.reference else None
        yield _value(element, layout.target), layout.verdicts[code], _value(element, layout.reason), reference


def _value(element: Element, path: str) -> str | None:
    steps, _, attribute = path.partition("@")
    found = element.iterfind("/".join(f"{{*}}{step}" for step in steps.split("/")))
    texts = (each.get(attribute, "") if attribute else "".join(each.itertext()) for each in found)
    return "\n".join(filter(None, map(str.strip, texts))) or None
