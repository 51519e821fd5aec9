"""Checks cases, and writes them one at a time into a batch file."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from app.case.gaps import GapLog
from app.case.outgoing import OutgoingCase
from app.case.problems import Problem
from app.e2b import business_rules, documents, envelope, hl7, r2, r3, regional
from app.e2b.batch import Batch
from app.e2b.blocks import Block, prune, walk
from app.e2b.downgrade import to_r2
from app.e2b.elements import element_label
from app.e2b.from_case import compose
from app.e2b.masking import mask
from app.e2b.message import Message
from app.receivers import GENERAL
from app.settings import Settings
from app.terminology.code_tables import CodeTables
from resources.translations import tr, tr_plural

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_DRAFT = "<!-- DRAFT: not for submission. Its cases may be unreviewed and may break ICH's rules. -->\n"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROLS = bytes(code for code in range(128) if _NOT_XML.match(chr(code)))


class Checked(NamedTuple):
    """A case that has been through the check. A writer takes it in place of the case, and need not check it again."""

    outgoing: OutgoingCase
    message: Message
    batch: Batch

    @property
    def gaps(self) -> list[Problem]:
        return envelope.site_gaps(self.batch, self.outgoing.case.id) + self.message.gaps


def check(
    outgoing: OutgoingCase, settings: Settings, to: str = GENERAL, tables: CodeTables | None = None
) -> list[Problem]:
    """What ICH's rules and the receiver's say of the case. A blocking gap keeps it out of a final export."""
    return check_for(outgoing, Batch("", datetime.now().astimezone(), settings, to=to, tables=tables or {})).gaps


def check_for(outgoing: OutgoingCase, batch: Batch, first: Checked | None = None) -> Checked:
    """`first` is the file's first case, which says whom it is addressed to."""
    return Checked(outgoing, _checked(outgoing, batch, first.message if first else None), batch)


def write_r3(cases: Iterable[OutgoingCase | Checked], out: BinaryIO, batch: Batch) -> GapLog:
    def ends(header: Block) -> tuple[str, str]:
        before, after = (
            "".join(node.written(header) for node in nodes) for nodes in (r3.BEFORE_MESSAGES, r3.AFTER_MESSAGES)
        )
        return f"{r3.opening(batch.receiver.schema_location)}\n{versioned(before)}", f"{after}\n</{r3.ROOT}>"

    def versioned(xml: str) -> str:
        version = batch.receiver.list_version
        return hl7.with_list_version(xml, version) if version else xml

    return _write(cases, out, batch, ends, lambda message: versioned(_r3_report(message)))


def write_r2(cases: Iterable[OutgoingCase | Checked], out: BinaryIO, batch: Batch) -> GapLog:
    return _write(cases, out, batch, lambda header: (r2.header(header), f"</{r2.ROOT}>"), to_r2)


def _header(batch: Batch, first: Message | None) -> Block:
    number = f"DRAFT-{batch.number.removeprefix('DRAFT-')}" if batch.draft else batch.number
    header = {
        "N.1.2": number,
        "N.1.3": batch.sender_id,
        "N.1.4": first.batch_receiver if first else batch.settings.receiver_id,
        "N.1.5": batch.timestamp,
    }
    return {element: value for element, value in header.items() if value}


def _all_checked(cases: Iterable[OutgoingCase | Checked], batch: Batch) -> Iterator[tuple[OutgoingCase, Message]]:
    first = None
    for each in cases:
        outgoing, message = each[:2] if isinstance(each, Checked) else (each, _checked(each, batch, first))
        first = first or message
        yield outgoing, message


def _write(
    cases: Iterable[OutgoingCase | Checked],
    out: BinaryIO,
    batch: Batch,
    ends: Callable[[Block], tuple[str, str]],
    written: Callable[[Message], str],
) -> GapLog:
    gaps, messages = GapLog(envelope.site_gaps(batch, None)), _all_checked(cases, batch)
    first = list(islice(messages, 1))
    opening, closing = ends(_header(batch, first[0][1] if first else None))
    out.write(_encoded(f"{_DECLARATION}{_DRAFT * batch.draft}{opening}\n")[0])
    for outgoing, message in chain(first, messages):
        if batch.draft and outgoing.case.kept:
            regional.complete(as_it_came := _composed(outgoing, batch, verbatim=True), batch)
            prune(report := as_it_came.report)
            message.report = report
        data, replaced = _encoded(f"{written(message)}\n")
        if replaced:
            message.gap(
                "text",
                tr_plural(
                    "{n} control character, which XML cannot hold, became a space.",
                    "{n} control characters, which XML cannot hold, became spaces.",
                    replaced,
                ),
                blocking=False,
            )
        out.write(data)
        gaps.note(message.gaps)
    out.write(_encoded(f"{closing}\n")[0])
    return gaps


def _encoded(xml: str) -> tuple[bytes, int]:
    """With a space for each character that XML cannot hold, and their number."""
    with suppress(UnicodeEncodeError):  # bytes are searched ten times as fast
        data = xml.encode()
        if len(data.translate(None, _CONTROLS)) == len(data) and "\ufffe" not in xml and "\uffff" not in xml:
            return data, 0
    text, replaced = _NOT_XML.subn(" ", xml)
    return text.encode(), replaced


def _composed(outgoing: OutgoingCase, batch: Batch, *, verbatim: bool) -> Message:
    message = compose(outgoing, batch, verbatim=verbatim)
    documents.add_to(message.report, outgoing)
    if batch.masked or batch.receiver.masks:
        mask(message.report, sender=not batch.receiver.sender_needs)
        if outgoing.documents:
            message.gap("C.1.6.1.r.2", tr("Nothing is masked in the files that go out with it."), blocking=False)
    return message


def _checked(outgoing: OutgoingCase, batch: Batch, first: Message | None) -> Message:
    message = _composed(outgoing, batch, verbatim=False)
    business_rules.enforce(message, batch.created.date())
    if batch.receiver.channels:
        regional.complete(message, batch)
        regional.check(message, batch.receiver)
    if first and first.batch_receiver != message.batch_receiver and not batch.receiver.mixes_channels:
        text = tr(
            "This file goes to {first}, and the case to {other}. Export it in a file of its own.",
            first=first.batch_receiver,
            other=message.batch_receiver,
        )
        message.gap("N.1.4", text)
    return message


def _r3_report(message: Message) -> str:
    """Even a draft is valid against the schema, so what the schema refuses is left out and named."""
    only_r2, refused = [], False
    regional.set_roles_apart(message)
    for test in message.report.get("F.r", ()):
        test.setdefault("F.r.2.2b@system", hl7.MEDDRA)  # by which receivers find a test, coded or not
    for block in walk(message.report):
        of_r2, spelt = _to_check(tuple(block))
        for key in of_r2:
            only_r2.append(element_label(key))
            del block[key]
        for key, spelling in spelt:
            if key in block and not spelling.fullmatch(block[key]):
                element, refused = key.partition("@")[0], True
                text = tr(
                    "The schema refuses “{words}” in the {name}, so it is left out.",
                    words=block[key][:40],
                    name=element_label(element),
                )
                message.gap(element, text, block, blocking=False)
                # A number without its unit, or a code without its system, would say something else.
                for lost in r3.TOGETHER[key] & block.keys():
                    del block[lost]
    if only_r2:
        message.gap(
            "R2", tr("E2B(R3) has no element for: {names}.", names=", ".join(dict.fromkeys(only_r2))), blocking=False
        )
    if only_r2 or refused:
        prune(message.report)
    return r3.MESSAGE.written(message.report)


@lru_cache(maxsize=1024)
def _to_check(keys: tuple[str, ...]) -> tuple[list[str], list[tuple[str, re.Pattern[str]]]]:
    """Those that only R2 has, and those that the schema wants spelt in one way."""
    spelt = [(key, r3.SPELLINGS[key]) for key in keys if key in r3.SPELLINGS]
    return [key for key in keys if key.startswith("R2.")], spelt
