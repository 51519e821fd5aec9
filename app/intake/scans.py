"""A report whose pages are pictures: a fax, a scan or a photograph. See `docs/reference/forms.md`."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec

from app.case import originals
from app.case.model import Case
from app.case.originals import Original
from app.case.records import Record
from app.case.scans import ScannedPage, ScannedWord
from app.errors import UserError
from app.intake import fax_header, plain_text
from app.io import limits
from app.io.pages import Pages, PdfPages, PicturePages
from app.io.sources import Source
from app.progress import Progress
from resources.translations import tr, tr_later

SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".webp")
_WARNINGS = {
    "nothing": tr_later("No text could be read on these pages, so look at them in the Original tab: {pages}."),
    "part": tr_later("Not all could be read on these pages, so look at them in the Original tab: {pages}."),
}
# A small picture is enlarged no more than this, and a long one drawn no longer than this.
_MOST_ENLARGED, _LONGEST_SIDE = 2.5, 6_000
# A smaller picture in the body of an e-mail is a logo or a banner.
_LEAST_PAGE_PIXELS = 200_000


@dataclass(frozen=True)
class Scan:
    """What was read from the scanned pages of one file."""

    texts: Mapping[int, str] = field(default_factory=dict)  # by page, from 0
    pages: tuple[ScannedPage, ...] = ()
    headers: tuple[str, ...] = ()

    def record(self, text: str, origin: str, notes: Mapping[str, str], warnings: tuple[str, ...] = ()) -> Record:
        """`text` is that of all the file's pages. A scan is a case even without any."""
        notes = {fax_header.NOTE: "\n".join(self.headers), **notes} if self.headers else dict(notes)
        if not self.pages:
            return plain_text.record(text, origin, notes, warnings)
        case = plain_text.record(text, origin).case if text.strip() else Case("text", "", "")
        case = plain_text.with_id(msgspec.structs.replace(case, id="", notes=notes, scans=self.pages), "Text")
        for read, warning in _WARNINGS.items():
            if numbers := ", ".join(str(page.page + 1) for page in self.pages if page.read == read):
                warnings += (tr(warning, pages=numbers),)
        # Another processor may read a letter otherwise, so the file itself tells whether it is known.
        return Record(case, origin, warnings=warnings, raw=self.pages[0].file)


def read(source: Source, progress: Progress) -> Record:
    content = source.content()
    pages = PicturePages(content)
    scan = _read_pages(originals.whole_file(source.name, content), pages, range(len(pages.sizes)), progress)
    return scan.record("\n\n".join(filter(None, scan.texts.values())), source.name, {})


def is_page_sized(source: Source) -> bool:
    try:
        width, height = PicturePages(source.content()).sizes[0]
    except UserError:
        return False
    return width * height >= _LEAST_PAGE_PIXELS


def read_pdf(
    file: Original,
    scanned: Sequence[int],
    with_text: Container[int],
    recognised: Mapping[int, tuple[ScannedWord, ...]],
    progress: Progress,
) -> Scan:
    """Only the pictures are read, since a page's own text is known. `recognised` were read by another program."""
    scan = _read_pages(file, PdfPages(file.content, scanned), scanned, progress, with_text) if scanned else Scan()
    known = (ScannedPage(file.digest, file.name, at, "whole", words=words) for at, words in recognised.items())
    return replace(scan, pages=tuple(sorted((*scan.pages, *known), key=lambda each: each.page)))


def _read_pages(
    file: Original, pages: Pages, scanned: Sequence[int], progress: Progress, with_text: Container[int] = ()
) -> Scan:
    if len(scanned) > limits.SCANNED_PAGES:
        raise UserError(
            tr(
                "It has more than {limit} scanned pages. Save each report as a file of its own.",
                limit=limits.SCANNED_PAGES,
            )
        )
    # Only a scan pays for loading the recogniser.
    from app.intake import scan_page
    from inference.ocr.page import PIXELS

    found = {}
    for done, index in enumerate(scanned):
        progress(done, len(scanned))
        width, height = pages.sizes[index]
        scale = min((PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
        scale = min(scale, _MOST_ENLARGED) if isinstance(pages, PicturePages) else scale
        picture = pages.draw(index, (max(round(width * scale), 1), max(round(height * scale), 1)))
        found[index] = scan_page.read(picture, partial(progress, done, len(scanned)))
    # The empty back of a sheet hides nothing, but a fax's empty page may have been fed in face down.
    is_empty = len(found) == len(pages.sizes) and all(each.read == "blank" for each in found.values())
    kept = (
        ScannedPage(
            file.digest, file.name, index, "nothing" if each.read == "blank" else each.read, each.turns, each.words
        )
        for index, each in found.items()
        if is_empty or each.header or index in with_text or each.read != "blank"
    )
    headers = tuple(each.header for each in found.values() if each.header)
    return Scan({index: each.text for index, each in found.items()}, tuple(kept), headers)
