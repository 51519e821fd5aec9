"""An e-mail with its attachments is one report. Only an attached batch or sheet of reports makes further cases."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import msgspec

from app.case import originals
from app.case.followup import Merger
from app.case.model import SENDER, SENT, UNREAD_FILES, Arrival, Case
from app.case.originals import Original
from app.case.records import Failure, Record, located
from app.intake import form_case, mail, plain_text, printed_words, scans
from app.intake.receipts import Receipt
from app.io import limits
from app.io.sources import Source
from resources.translations import for_storage, tr

_NOTES = {"From": SENDER, "To": for_storage("E-mail to"), "Date": SENT}
# Enough to tell an attachment from a subject line that repeats its title.
_OPENING_WORDS = 12


def read(
    source: Source, read_files: Callable[[Sequence[Source]], Iterable[Record | Failure]]
) -> Iterator[Record | Failure]:
    message = mail.read(source)
    # A telephone puts the photograph of a page into the body, where a signature has its logo.
    pages = list(filter(scans.is_page_sized, message.pictures))
    others = [each for each in message.pictures if each not in pages]
    message = replace(message, attached=[*message.attached, *pages], pictures=others)
    files = [(each.name, originals.whole_file(each.name, each.content())) for each in message.attached]
    documents, unread, failed_pictures = list[Record](), dict[str, None](), []
    by_name, pictures = dict(files), {name for name, file in files if file.media_type.startswith("image/")}
    receipts = 0
    for item in read_files(message.attached):
        if isinstance(item, Receipt):
            receipts += 1
            yield item
        elif isinstance(item, Failure):
            if item.origin in by_name:
                unread[by_name[item.origin].name] = None
            # A damaged picture is only named in the case. Any other file may be a report, so its failure is told.
            if item.origin in pictures:
                failed_pictures.append(item)
            else:
                yield item
        elif any(item.originals[0] == file for _, file in files):
            documents.append(item)
        else:
            yield item
    # Each form is about one patient, so several known ones, or several copies of any other, are as many cases.
    copies = Counter(map(_form_of, documents))
    yield from (each for each in documents if _form_of(each) and copies[_form_of(each)] > 1)
    documents = [each for each in documents if not _form_of(each) or copies[_form_of(each)] == 1]
    cover = _cover(message, source.name)
    # A gateway's few words around its acknowledgement are no report.
    if cover and receipts and not (documents or unread or printed_words.may_be_report(cover.case.narrative)):
        cover = None
    if not (cover or documents):
        yield from failed_pictures
        return
    shown = (originals.whole_file(each.name, each.content()) for each in message.pictures)
    kept = (originals.whole_file(source.name, source.content()), *(file for _, file in files), *shown)
    record = _joined([cover, *documents] if cover else documents, message, source.name) if documents else cover
    assert record
    yield _with_files(record, [*kept, *(file for each in documents for file in each.originals)], list(unread))


def _form_of(record: Record) -> str | None:
    return form_case.SOURCE if record.case.source == form_case.SOURCE else record.form


def _notes(message: mail.Mail, name: str) -> dict[str, str]:
    notes = {label: message.headers[header] for header, label in _NOTES.items() if header in message.headers}
    if message.attached:
        notes[for_storage("Attachments")] = ", ".join(each.name.removeprefix(f"{name}/") for each in message.attached)
    return notes


def _cover(message: mail.Mail, name: str) -> Record | None:
    """The subject and the body, unless the e-mail has no words and only carries attachments."""
    text = f"{message.headers.get('Subject', '')}\n\n{message.body}"
    if message.attached and not text.strip():
        return None
    warnings = (tr("It has pictures, which were not read."),) if message.pictures else ()
    return plain_text.record(text, name, _notes(message, name), warnings)


def _joined(parts: Sequence[Record], message: mail.Mail, name: str) -> Record:
    narrative = "\n\n".join(dict.fromkeys(each.case.narrative for each in parts if each.case.narrative))
    limits.check_length(narrative)
    fields = Merger(msgspec.structs.replace(each.case, narrative="", arrival=Arrival("letter")) for each in parts).case
    # A forwarded e-mail's sender is nearer to the patient than whoever passed it on.
    senders = [each.case.notes[SENDER] for each in parts if SENDER in each.case.notes]
    notes = fields.notes | _notes(message, name) | ({SENDER: senders[-1]} if senders else {})
    openings = tuple(opening for each in parts if each.origin != name for opening in _openings(each.case))
    case = msgspec.structs.replace(
        fields, id="", narrative=narrative, notes=notes, arrival=None, attachment_openings=openings
    )
    warnings = tuple(
        text if each.origin == name else located(each.origin.removeprefix(f"{name}/"), text)
        for each in parts
        for text in each.warnings
    )
    # No earlier release made a case of a picture without text.
    apart = tuple(row for each in parts for row in each.rows or (each,) if row.case.narrative or not row.case.scans)
    return Record(plain_text.with_id(case, "Text"), name, warnings=warnings, rows=apart)


def _openings(attached: Case) -> Iterator[str]:
    """A forwarded e-mail may have attachments of its own."""
    own = " ".join(attached.narrative.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS])
    return filter(None, dict.fromkeys((own, *attached.attachment_openings)))


def _with_files(record: Record, files: Sequence[Original], unread: Sequence[str]) -> Record:
    if unread:
        listed = ", ".join(unread)
        case = msgspec.structs.replace(record.case, notes=record.case.notes | {UNREAD_FILES: listed})
        warning = tr("These attachments were not read, and are kept with the case: {files}.", files=listed)
        record = replace(record, case=case, warnings=(*record.warnings, warning), rows=record.rows or (record,))
    return replace(record, originals=tuple({each.digest: each for each in files if each.content}.values()))
