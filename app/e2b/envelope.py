"""Who sends a report, to whom, when, and under which ids."""

from functools import lru_cache

from app.case.fields import CONTACT_FIELDS
from app.case.outgoing import OutgoingCase
from app.case.problems import Problem, export_gap
from app.e2b.batch import Batch, message_id
from app.e2b.bindings import telephone
from app.e2b.blocks import Block, clear
from app.e2b.elements import RULES
from app.e2b.message import Message
from app.receivers import RECEIVERS
from app.settings import SENDER_TYPES, Contact
from resources.translations import tr, tr_later
from resources.translations.language import current_language

_CHANGES = {"nullification": "1", "amendment": "2"}
# These sources' ids mean something to others. Any other is made by Caselight or local to a sheet.
_KNOWN_ELSEWHERE = ("E2B", "VAERS", "FAERS", "EudraVigilance", "DAEN", "KAERS")
# Each part of the sender's contact: its element, its length, and the scheme that it is written with.
_CONTACT = {
    "department": ("C.3.3.1", 60, ""),
    "title": ("C.3.3.2", 50, ""),
    "given_name": ("C.3.3.3", 60, ""),
    "family_name": ("C.3.3.5", 60, ""),
    "street": ("C.3.4.1", 100, ""),
    "city": ("C.3.4.2", 35, ""),
    "state": ("C.3.4.3", 40, ""),
    "postcode": ("C.3.4.4", 15, ""),
    "telephone": ("C.3.4.6", 33, "tel"),
    "fax": ("C.3.4.7", 33, "fax"),
    "email": ("C.3.4.8", 100, "mailto"),
}


def address(message: Message, outgoing: OutgoingCase, batch: Batch, *, verbatim: bool) -> None:
    """Until the site says who it is, a draft of an imported report keeps its sender."""
    case, report, settings = message.case, message.report, batch.settings
    identifier, now = message_id(outgoing, settings), batch.timestamp
    earlier, sender = report.get("C.1.1", case.id), report.get("C.3.2") or report.get("N.2.r.2")
    report["_version"] = str(outgoing.version)
    if batch.sender_id or settings.organisation or not verbatim:
        for key in [key for key in case.kept if key.startswith(("N.", "C.3.", "C.1.2", "R2.sender", "R2.receiver"))]:
            report.pop(key, None)
        clear(report, "C.1.1", "R2.safetyreportversion")
        ours = {
            "N.2.r.1": identifier,
            "N.2.r.2": batch.sender_id,
            "N.2.r.4": now,
            "C.1.1": identifier,
            "C.1.2": now,
            "C.3.1": str(SENDER_TYPES.index(settings.sender_type) + 1)
            if settings.sender_type in SENDER_TYPES
            else None,
            "C.3.2": settings.organisation,
            "C.3.4.5": settings.country,
        }
        report.update({element: value for element, value in ours.items() if value} | _contact(settings.contact))
        if case.source in _KNOWN_ELSEWHERE and earlier != identifier:
            others = report["C.1.9.1.r"]
            if all(each.get("C.1.9.1.r.2") != earlier for each in others):
                others.append({"C.1.9.1.r.1": (sender or case.source)[:100], "C.1.9.1.r.2": earlier})
    report.setdefault("N.2.r.4", now)
    if settings.receiver_id:
        message.batch_receiver = report["N.2.r.3"] = settings.receiver_id
    if "C.1.8.1" not in report and not verbatim:
        clear(report, "C.1.8.1", "C.1.8.2")
        report["C.1.8.1"] = identifier
    if report.get("C.1.8.1") == identifier and "C.1.8.2" not in report and settings.sender_type:
        report["C.1.8.2"] = "1" if settings.sender_type == "regulator" else "2"
    _other_ids(report, case.kept.get("C.1.9.1.r", []) if verbatim else None)
    if outgoing.change:
        clear(report, "C.1.11.1", "C.1.11.2")
        report["C.1.11.1"] = _CHANGES[outgoing.change[0]]
        if outgoing.change[1].strip():
            report["C.1.11.2"] = outgoing.change[1]


@lru_cache(maxsize=1)
def _contact(contact: Contact) -> Block:
    given = ((element, getattr(contact, name), scheme) for name, (element, _, scheme) in _CONTACT.items())
    return {element: telephone(value, scheme) if scheme else value for element, value, scheme in given if value}


def _other_ids(report: Block, imported: list[Block] | None) -> None:
    others = [each for each in report["C.1.9.1.r"] if "C.1.9.1.r.2" in each]
    if imported is None or len(others) != sum("C.1.9.1.r.2" in each for each in imported):
        clear(report, "C.1.9.1")
        report.update({"C.1.9.1": "true"} if others else {"C.1.9.1@null": "NI"})
        for each in others:
            each.setdefault("C.1.9.1.r.1", "Not stated")


def site_gaps(batch: Batch, case_id: str | None) -> list[Problem]:
    settings, receiver, gaps = batch.settings, batch.receiver, []
    for element, name, rule, ask in (
        ("N.1.3", "sender_id", RULES["N.2.r.2"], tr_later("Give the sender id in the settings.")),
        ("N.1.4", "receiver_id", RULES["N.2.r.3"], tr_later("Give the receiver id in the settings.")),
        ("C.3.1", "sender_type", RULES["C.3.1"], tr_later("Give the sender type in the settings.")),
        ("C.3.2", "organisation", RULES["C.3.2"], tr_later("Give the sender's organisation in the settings.")),
        ("C.3.4.5", "country", RULES["C.3.4.5"], tr_later("Give the sender's country in the settings.")),
    ):
        if name == "receiver_id" and receiver.channels:
            continue
        value = batch.sender_id if name == "sender_id" else getattr(settings, name)
        if not value and (name, settings.sender_type) != ("organisation", "patient"):
            gaps.append(export_gap(case_id, element, tr(ask), "settings", field=name))
        elif value and not (value in SENDER_TYPES if name == "sender_type" else rule.allows(value)):
            allowed = tr("at most {length} characters", length=rule.length) if rule.length else rule.expected
            gaps.append(
                export_gap(
                    case_id,
                    element,
                    tr("The {name} must be {expected}.", name=rule.name, expected=allowed),
                    "settings",
                    field=name,
                )
            )
    return gaps + [export_gap(case_id, *gap) for gap in _contact_gaps(settings.contact, batch.to, current_language())]


@lru_cache(maxsize=8)
def _contact_gaps(contact: Contact, to: str, language: str) -> list[tuple[str, str, str, str]]:
    """Remembered for each language that they are worded in."""
    receiver, labels = RECEIVERS[to], {spec.name: spec.inner_label for spec in CONTACT_FIELDS}
    gaps = [
        (
            element,
            tr("The sender's {field} must be at most {length} characters.", field=labels[name], length=length),
            "settings",
            name,
        )
        for name, (element, length, _) in _CONTACT.items()
        if len(getattr(contact, name) or "") > length
    ]
    if lacking := [name for name in receiver.sender_needs if not getattr(contact, name)]:
        names = ", ".join(labels[name] for name in lacking)
        text = tr(
            "{receiver} needs these of the sender, in the settings: {names}.", receiver=receiver.title, names=names
        )
        gaps.append((_CONTACT[lacking[0]][0], text, "settings", lacking[0]))
    return gaps
