"""Takes an e-mail apart: its headers, its body as plain text, and its files."""

import email
import email.policy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from html.parser import HTMLParser

from app.case import originals
from app.errors import UserError
from app.intake import empty_fields, outlook, plain_text
from app.io import sources
from app.io.sources import Source
from resources.translations import tr

SUFFIXES = (".eml", ".msg")
_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_BLOCKS = ("p", "div", "br", "li", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "table", "hr")
# These mark where a table's row and cell begin, until the paragraphs' line ends around them are taken out.
_ROW, _CELL = "\x1e", "\x1f"
_TAGS = dict.fromkeys(_BLOCKS, "\n") | {"tr": _ROW, "td": _CELL, "th": _CELL}
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


@dataclass(frozen=True)
class Mail:
    headers: dict[str, str]
    body: str
    attached: list[Source]
    pictures: list[Source]  # those that are shown in the body


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = tag in ("style", "script", "title")
        self.pieces.append(_TAGS.get(tag, ""))
        if tag == "input":
            given = dict(attrs)
            kind = (given.get("type") or "text").lower()
            if kind in ("checkbox", "radio"):
                self.pieces.append(plain_text.TICKED_BOX if "checked" in given else plain_text.EMPTY_BOX)
            elif kind not in ("hidden", "submit", "button", "reset", "image", "password"):
                self.handle_data(given.get("value") or "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self.pieces.append("\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(re.sub(r"\s+", " ", data))

    def text(self) -> str:
        """A table's row is one line with a tab between its cells, so that an answer stays under its heading."""
        rows = ([cell.strip() for cell in row.split(_CELL)] for row in "".join(self.pieces).split(_ROW))
        lines = "\n".join(before + "\n" + "\t".join(cells) for before, *cells in rows).split("\n")
        return "\n".join(re.sub(" +", " ", line).strip(" ") for line in lines if line.strip())


def read(source: Source) -> Mail:
    try:
        if source.suffix == ".msg":
            return _read(outlook.as_email(source.content()), source.name)
        return _read(email.message_from_bytes(source.content(), policy=email.policy.default), source.name)
    except (RecursionError, ValueError, IndexError, AttributeError) as error:  # what malformed headers raise
        raise UserError(tr("It is damaged, or is not an e-mail.")) from error


def _read(message: EmailMessage, name: str) -> Mail:
    if not any(header in message for header in ("From", "Subject", "Content-Type")):
        raise UserError(tr("It is not an e-mail."))
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise UserError(tr("It is encrypted. Copy its text from your e-mail program, and paste it."))
    bodies, attached, pictures = [], [], []
    for part in _parts(message):
        kind, filename = part.get_content_type(), part.get_filename()
        if kind == "message/rfc822":
            attached.append(sources.in_memory(f"{name}/forwarded.eml", part.get_content().as_bytes()))
        elif kind in ("text/plain", "text/html") and not filename:
            bodies.append(_body(part))
        elif kind.startswith("image/") and not part.is_attachment():
            named = originals.with_suffix(filename or "picture", kind)
            pictures.append(sources.in_memory(f"{name}/{named}", _bytes(part)))
        elif kind not in _SIGNATURES:
            attached.append(sources.in_memory(f"{name}/{filename or 'attachment'}", _bytes(part)))
    headers = {header: _header(message, header) for header in _HEADERS if header in message}
    return Mail(headers, "\n\n".join(bodies), attached, pictures)


def _parts(message: EmailMessage) -> Iterator[EmailMessage]:
    if message.get_content_maintype() != "multipart":
        yield message
        return
    parts = [part for part in message.iter_parts() if isinstance(part, EmailMessage)]
    if message.get_content_subtype() == "alternative":
        parts = parts[-1:]  # the one that the reader saw; the plain one may only say "view this in HTML"
    for part in parts:
        yield from _parts(part)


def _header(message: EmailMessage, name: str) -> str:
    return str(message.get(name, "")).encode(errors="surrogateescape").decode(errors="replace")


def _bytes(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _body(part: EmailMessage) -> str:
    # Mail programs name the older character set and write Windows' larger one.
    charset = part.get_content_charset("utf-8")
    charset = {"ks_c_5601-1987": "cp949", "euc-kr": "cp949", "iso-8859-1": "cp1252"}.get(charset, charset)
    try:
        text = _bytes(part).decode(charset, "replace")
    except LookupError as error:
        raise UserError(tr("Its character set, {charset}, is unknown.", charset=charset)) from error
    return empty_fields.removed(html_text(text)) if part.get_content_subtype() == "html" else text


def html_text(html: str) -> str:
    words = _Words()
    words.feed(html)
    words.close()
    return words.text()
