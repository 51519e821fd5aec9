"""What import refuses. `docs/reference/import.md` states each of these."""

from app.errors import UserError
from inference.analyser import LONGEST_TEXT
from resources.translations import tr
from resources.translations.formats import number

MB = 1_000_000
TABLE_BYTES = 4_000 * MB  # a CSV file or a zip's contents, which stream
DOCUMENT_BYTES = 100 * MB  # a text, Word, PDF or e-mail file, which is held whole
WORKBOOK_BYTES = 500 * MB  # unpacked; its texts are held whole
ATTACHMENT_BYTES = 50 * MB
ATTACHMENTS = 100  # that reviewers attach to one case
SENT_BYTES = 50 * MB  # the files that go out with one case, which base64 must leave within DOCUMENT_BYTES
ROW_CHARACTERS = 2 * LONGEST_TEXT
CASE_ID = 500  # characters; it must fit a row of a PostgreSQL index
MARKUP_BYTES = 20 * MB  # of a `.doc`, `.rtf` or `.hwp` without its pictures, and of a form's XFA data
WORKBOOK_CELLS = 10_000_000  # in an `.xls` or `.ods`, which is held whole
COLUMNS = 1_000
LISTED_REPORTS = 2_000_000  # in the linked tables of one download, whose keys are held
LISTED_ROWS = 20_000  # of one report of a listing, with the drugs and reactions that its cells list
JSON_CHARACTERS = 50_000_000  # of one report
PAGES = 2_000
SCANNED_PAGES = 100  # of one file; each takes seconds to read
PIXELS = 80_000_000  # in one picture
FIELDS = 1_000  # on one page of a form
FORM_FIELDS = 20_000  # in a whole XFA or Word form
MEMBERS = 50_000
NESTING = 3  # zips and e-mails inside one another


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UserError(
            tr("It holds more than {limit} MB, which is the limit for this kind of file.", limit=number(limit // MB))
        )


def check_length(*texts: str) -> None:
    if sum(map(len, texts)) > LONGEST_TEXT:
        raise UserError(tr("Its text has more than {limit} characters.", limit=number(LONGEST_TEXT)))
