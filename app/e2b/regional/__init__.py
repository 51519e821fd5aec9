"""Turns a report by ICH's standard into the one that a receiver wants, as its record in `app/receivers` says."""

from app.case.outgoing import OutgoingCase
from app.e2b import documents
from app.e2b.batch import Batch
from app.e2b.blocks import pop_elements, set_link
from app.e2b.message import Message
from app.e2b.regional import assessments, facts, fields, rules, terms
from app.e2b.regional.rules import check

__all__ = ["check", "complete", "enter", "set_roles_apart"]


def enter(message: Message, outgoing: OutgoingCase, batch: Batch) -> None:
    """The receiver's own fields, and its address. ICH's rules come next."""
    receiver, report = batch.receiver, message.report
    if outgoing.case.kept:
        fields.leave_out_others(message, receiver)
    if not receiver.channels:
        return
    message.nulls = receiver.nulls
    facts.add_origin(report, outgoing, receiver)
    fields.write_sections(message, receiver, batch.account.details)
    if "_channel" not in report:
        report["_channel"] = rules.channel_of(message, receiver)
    channel = next(each for each in receiver.channels if each.name == report["_channel"])
    message.batch_receiver, report["N.2.r.3"] = channel.test_ids if batch.account.testing else channel.ids
    fields.write_items(message, receiver)


def complete(message: Message, batch: Batch) -> None:
    """Its codes, and what it wants filled in or left out."""
    receiver, report = batch.receiver, message.report
    if not receiver.channels:
        return
    assessments.recode(message, receiver, batch.settings.sender_type)
    if receiver.edqm:
        terms.code_dosages(message, batch)
    if receiver.register_list:
        terms.code_drugs(message, batch)
    if receiver.ucum_results:
        terms.word_odd_units(message)
    if receiver.plain_attachments:
        documents.unpack(report)
    facts.add_contents(report, batch.created.date())
    rules.make_changes(message, receiver)


def set_roles_apart(message: Message) -> None:
    """FDA's further role of a drug stands outside the drug, as ICH's does."""
    for drug in message.report.get("G.k", ()):
        if "FDA.G.k.1.a" in drug:
            set_link(role := pop_elements(drug, ("FDA.G.k.1.a",)), "drug", drug)
            message.report.setdefault("FDA.G.k.roles", []).append(role)
