"""Checks cases, and writes them one at a time into a batch file."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import BinaryIO

from app.case.gaps import GapLog
from app.case.outgoing import OutgoingCase
from app.case.problems import Problem
from app.e2b import business_rules, documents, envelope, r2, r3
from app.e2b.batch import Batch
from app.e2b.blocks import Block, prune, walk
from app.e2b.downgrade import to_r2
from app.e2b.elements import element_label
from app.e2b.from_case import compose
from app.e2b.masking import mask
from app.e2b.message import Message
from app.settings import Settings

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_DRAFT = "<!-- DRAFT: not for submission. Its cases may be unreviewed and may break ICH's rules. -->\n"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROLS = bytes(code for code in range(128) if _NOT_XML.match(chr(code)))


def check(outgoing: OutgoingCase, settings: Settings) -> list[Problem]:
    """What ICH's rules say of the case. A blocking gap keeps it out of a final export."""
    message = _checked(outgoing, Batch("", datetime.now().astimezone(), settings))
    return envelope.site_gaps(settings, outgoing.case.id) + message.gaps


def write_r3(cases: Iterable[OutgoingCase], out: BinaryIO, batch: Batch) -> GapLog:
    header = _header(batch)
    before, after = (
        "".join(node.written(header) for node in nodes) for nodes in (r3.BEFORE_MESSAGES, r3.AFTER_MESSAGES)
    )
    return _write(cases, out, batch, f"{r3.OPENING}\n{before}", _r3_report, f"{after}\n</{r3.ROOT}>")


def write_r2(cases: Iterable[OutgoingCase], out: BinaryIO, batch: Batch) -> GapLog:
    return _write(cases, out, batch, r2.header(_header(batch)), to_r2, f"</{r2.ROOT}>")


def _header(batch: Batch) -> Block:
    settings = batch.settings
    number = f"DRAFT-{batch.number.removeprefix('DRAFT-')}" if batch.draft else batch.number
    header = {
        "N.1.2": number,
        "N.1.3": settings.sender_id,
        "N.1.4": settings.receiver_id,
        "N.1.5": envelope.timestamp(batch),
    }
    return {element: value for element, value in header.items() if value}


def _write(
    cases: Iterable[OutgoingCase],
    out: BinaryIO,
    batch: Batch,
    opening: str,
    written: Callable[[Message], str],
    closing: str,
) -> GapLog:
    gaps = GapLog(envelope.site_gaps(batch.settings, None))
    out.write(_encoded(f"{_DECLARATION}{_DRAFT * batch.draft}{opening}\n")[0])
    for outgoing in cases:
        message = _checked(outgoing, batch)
        if batch.draft and outgoing.case.kept:
            message.report = _composed(outgoing, batch, verbatim=True).report
        data, replaced = _encoded(f"{written(message)}\n")
        if replaced:
            message.gap("text", f"{replaced} control characters, which XML cannot hold, became spaces.", blocking=False)
        out.write(data)
        gaps.note(message.gaps)
    out.write(_encoded(f"{closing}\n")[0])
    return gaps


def _encoded(xml: str) -> tuple[bytes, int]:
    """With a space for each character that XML cannot hold, and their number."""
    if xml.isascii():  # as most reports are, and bytes are searched ten times as fast
        data = xml.encode()
        if len(data.translate(None, _CONTROLS)) == len(data):
            return data, 0
    text, replaced = _NOT_XML.subn(" ", xml)
    return text.encode(), replaced


def _composed(outgoing: OutgoingCase, batch: Batch, *, verbatim: bool) -> Message:
    message = compose(outgoing, batch, verbatim=verbatim)
    documents.add_to(message.report, outgoing)
    if batch.masked:
        mask(message.report)
        if outgoing.documents:
            message.gap("C.1.6.1.r.2", "Nothing is masked in the files that go out with it.", blocking=False)
    return message


def _checked(outgoing: OutgoingCase, batch: Batch) -> Message:
    message = _composed(outgoing, batch, verbatim=False)
    business_rules.enforce(message, batch.created.date())
    return message


def _r3_report(message: Message) -> str:
    """Even a draft is valid against the schema, so what the schema refuses is left out and named."""
    only_r2 = []
    for block in walk(message.report):
        for key in list(block):
            if key.startswith("R2."):
                only_r2.append(element_label(key))
                del block[key]
            elif key in r3.SPELLINGS and key in block and not r3.SPELLINGS[key].fullmatch(block[key]):
                element = key.partition("@")[0]
                text = f"The schema refuses “{block[key][:40]}” in the {element_label(element)}, so it is left out."
                message.gap(element, text, block, blocking=False)
                # A number without its unit, or a code without its system, would say something else.
                for lost in r3.TOGETHER[key] & block.keys():
                    del block[lost]
    if only_r2:
        message.gap("R2", f"E2B(R3) has no element for: {', '.join(dict.fromkeys(only_r2))}.", blocking=False)
    prune(message.report)
    return r3.MESSAGE.written(message.report)
