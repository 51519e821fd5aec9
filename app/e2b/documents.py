"""The files that are embedded in a report, and the reports that it is linked to."""

import base64
import binascii
import zlib
from collections.abc import Iterator
from contextlib import suppress

from app.case import originals
from app.case.model import Case
from app.case.originals import Original
from app.case.outgoing import OutgoingCase
from app.e2b.blocks import Block, clear
from app.io import limits

# Each repeated block that can hold a file, with the elements of its title and its content.
_HOLDERS = (("C.1.6.1.r", "C.1.6.1.r.1", "C.1.6.1.r.2"), ("C.4.r", "C.4.r.1", "C.4.r.2"))
_WINDOW_BITS = {"DF": -zlib.MAX_WBITS, "ZL": zlib.MAX_WBITS, "GZ": zlib.MAX_WBITS | 16}


def add_to(report: Block, outgoing: OutgoingCase) -> None:
    for each in outgoing.documents:
        report.setdefault("C.1.6.1.r", []).append(
            {
                "C.1.6.1.r.1": each.name,
                "C.1.6.1.r.2": base64.b64encode(each.content).decode(),
                "C.1.6.1.r.2@mediaType": each.media_type,
                "C.1.6.1.r.2@representation": "B64",
                "_chosen": True,
            }
        )
        clear(report, "C.1.6.1")
        report["C.1.6.1"] = "true"
    named = {each.get("C.1.10.r") for each in report.get("C.1.10", ())}
    if linked := [{"C.1.10.r": each} for each in outgoing.linked if each not in named]:
        report.setdefault("C.1.10", []).extend(linked)


def unpack(report: Block) -> None:
    """Leaves each imported file in base64 and not compressed, unless it cannot be unpacked."""
    for holder, _, element in _HOLDERS:
        for block in report.get(holder, ()):
            if element in block and (
                f"{element}@compression" in block or block.get(f"{element}@representation") != "B64"
            ):
                with suppress(binascii.Error, zlib.error, ValueError):
                    block[element] = base64.b64encode(_unpacked(block, element)).decode()
                    block[f"{element}@representation"] = "B64"
                    block.setdefault(f"{element}@mediaType", originals.TEXT)
                    block.pop(f"{element}@compression", None)


def embedded_files(case: Case) -> Iterator[Original]:
    """Those that an imported report came with. One that cannot be unpacked is given as it came."""
    for holder, title, element in _HOLDERS:
        for block in case.kept.get(holder, ()):
            if written := block.get(element, "").strip():
                name = " ".join((block.get(title) or block.get(f"{element}@file") or "Attachment").split())
                try:
                    content = _unpacked(block, element)
                except (binascii.Error, zlib.error, ValueError):
                    yield Original(name, originals.OTHER, written.encode())
                else:
                    yield Original(name, block.get(f"{element}@mediaType", originals.TEXT).lower(), content)


def _unpacked(block: Block, element: str) -> bytes:
    if block.get(f"{element}@representation") != "B64":
        return str(block[element]).encode()
    content = base64.b64decode(block[element])
    if not (packing := block.get(f"{element}@compression")):
        return content
    # Senders write "DF" for a bare stream and for one with zlib's header alike.
    bits = zlib.MAX_WBITS if packing == "DF" and content.startswith(b"x") else _WINDOW_BITS.get(packing, 0)
    stream = zlib.decompressobj(bits)
    content = stream.decompress(content, limits.DOCUMENT_BYTES)
    if not stream.eof:
        raise ValueError("cut short, or too large")
    return content
