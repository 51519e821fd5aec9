"""Outlook's `.msg`, written out as the e-mail that it stands for."""

import io
import struct
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Any

from app.errors import UserError
from app.io import limits
from resources.translations import tr

# Properties of [MS-OXPROPS].
_TO, _CC, _RICH_BODY, _SHORT_NAME, _CONTENT_ID = 0x0E04, 0x0E03, 0x1009, 0x3704, 0x3712
_EMBEDDED, _PROPERTIES = "__substg1.0_3701000D", "__properties_version1.0"
# The library lets through whatever its parsers raise.
_DAMAGE = (OSError, ValueError, LookupError, struct.error, AttributeError, OverflowError, RecursionError)


def as_email(content: bytes) -> EmailMessage:
    from olefile import OleFileIO
    from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError
    from oxmsg.storage import Storage

    try:
        with OleFileIO(io.BytesIO(content)) as ole:
            # Streams may claim the same sectors, and so far more than the file holds.
            limits.check_size(sum(ole.get_size(path) for path in ole.listdir()), limits.DOCUMENT_BYTES)
            return _message(Storage.from_ole(ole))
    except (UnrecognizedCodePageError, UnsupportedEncodingError) as error:
        raise UserError(
            tr("Its character set is unknown. Save it from Outlook again, in the Unicode format.")
        ) from error
    except _DAMAGE as error:
        raise UserError(tr("It is damaged, or is not an Outlook message.")) from error


def _message(storage: Any) -> EmailMessage:
    from oxmsg import Message
    from oxmsg.attachment import Attachment

    given, message = Message(storage), EmailMessage()
    if (kind := given.message_class.rstrip("\0").lower()).endswith(".smime"):
        message["Content-Type"] = "application/pkcs7-mime"
        return message
    headers = {
        "From": given.sender,
        "To": given.properties.str_prop_value(_TO),
        "Cc": given.properties.str_prop_value(_CC),
        "Date": given.sent_date and format_datetime(given.sent_date),
        "Subject": given.subject,
    }
    for name, value in headers.items():
        if value := " ".join((value or "").replace("\0", "").split()):
            message[name] = value
    html, is_signed = given.html_body, kind.endswith(".multipartsigned")
    if not (html or given.body is not None or is_signed) and given.properties.binary_prop_value(_RICH_BODY):
        raise UserError(tr("Its text is only in Outlook's own format. Save it as .eml, or paste its text."))
    message.set_content((html or given.body or "").replace("\0", ""), subtype="html" if html else "plain")
    for part in storage.iter_attachment_storages():
        if inner := next((each for each in part.storages if each.name == _EMBEDDED and _is_message(each)), None):
            message.add_attachment(_message(_as_outermost(inner)))
            continue
        file = Attachment(part)
        name = file.file_name or file.properties.str_prop_value(_SHORT_NAME) or "attachment"
        # A signed message is whole inside its one attachment.
        name = "signed.eml" if is_signed else " ".join(name.replace("\0", "").split())
        main, _, sub = (file.mime_type or "").rstrip("\0").partition("/")
        shown_as = (file.properties.str_prop_value(_CONTENT_ID) or "").rstrip("\0")
        is_shown = main == "image" and bool(shown_as) and (not html or f"cid:{shown_as}" in html)
        message.add_attachment(
            file.file_bytes or b"",
            *(("image", sub) if is_shown else ("application", "octet-stream")),
            disposition="inline" if is_shown else "attachment",
            filename=name,
        )
    return message


def _is_message(storage: Any) -> bool:
    return any(stream.name == _PROPERTIES for stream in storage.streams)


def _as_outermost(storage: Any) -> Any:
    """The header of an attached message's properties is eight bytes shorter than the library expects."""
    from oxmsg.storage import Storage, Stream

    padded = Stream(_PROPERTIES, storage.properties_stream_bytes[:24] + bytes(8) + storage.properties_stream_bytes[24:])
    return Storage(storage.path, (*storage.streams, padded), storage.storages)
