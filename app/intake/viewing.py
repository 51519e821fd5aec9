"""What a case's file looks like on the screen: pages, or plain text."""

from lxml import etree

from app.case import originals
from app.errors import UserError
from app.intake import documents, mail, xfa
from app.io import decoding, sources
from app.io.pages import Pages, PdfPages, PicturePages
from resources.translations import tr
from resources.translations.formats import number

_LONGEST = 200_000


def view(media_type: str, content: bytes) -> Pages | str:
    """Nothing in it is run or fetched. Raises UserError where it cannot be shown."""
    source = sources.in_memory(originals.with_suffix("file", media_type), content)
    if media_type == originals.PDF or content.startswith(b"%PDF-"):
        return _shortened(xfa.as_text(content)) or PdfPages(content)
    if media_type.startswith("image/"):
        return PicturePages(content)
    if source.suffix in mail.SUFFIXES:
        return _shortened(_mail(mail.read(source)))
    if source.suffix in documents.SUFFIXES:
        return _shortened(documents.text(source))
    if media_type == originals.XML:
        return _shortened(_indented(content) or decoding.text_of(source))
    if media_type.startswith("text/") or source.suffix == ".json":
        return _shortened(decoding.text_of(source))
    raise UserError(tr("Caselight does not show this kind of file. Save a copy, and open that in its own program."))


def _mail(message: mail.Mail) -> str:
    lines = [f"{header}: {value}" for header, value in message.headers.items()]
    if files := [each.name.partition("/")[2] for each in (*message.attached, *message.pictures)]:
        lines.append(tr("Attachments: {files}", files=", ".join(files)))
    return "\n".join((*lines, "", message.body))


def _indented(content: bytes) -> str | None:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_blank_text=True)
    try:
        return etree.tostring(etree.fromstring(content, parser), encoding="unicode", pretty_print=True)
    except etree.XMLSyntaxError:
        return None


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST:
        return text
    return "\n\n".join(
        (
            text[:_LONGEST],
            tr("Only the first {limit} characters are shown. Save a copy to read the rest.", limit=number(_LONGEST)),
        )
    )
