"""The pages of a PDF or a picture, drawn one at a time from the bytes in memory."""

import io
import logging
import warnings
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from math import prod
from threading import RLock

import pypdfium2
from PIL import Image, ImageOps
from pypdfium2 import raw

from app.errors import UserError
from app.io import limits
from resources.translations import tr, tr_later
from resources.translations.formats import number

Size = tuple[float, float]

# PDFium crashes if two threads are in it at once, as an import and the viewer could be.
_PDFIUM = RLock()
_PICTURES = ("JPEG", "PNG", "TIFF", "GIF", "BMP", "WEBP")
_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)
_TOO_LARGE = tr_later("It is too large, with over {limit} million pixels in a picture. Scan it at 300 dpi.")
# Pillow warns of each damaged tag, and then either reads the picture or raises.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


@contextmanager
def open_pdf(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > limits.PAGES:
                raise UserError(tr("It has more than {limit} pages.", limit=number(limits.PAGES)))
            if document.get_formtype() != raw.FORMTYPE_NONE:
                # pypdfium2 logs advice on building it with XFA, whose ordinary fields it reads all the same.
                logging.getLogger("pypdfium2").setLevel(logging.ERROR)
                document.init_forms()
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UserError(tr("It has a password. Save a copy without one.")) from error
        raise UserError(tr("It is damaged, or is not a PDF.")) from error


class PdfPages:
    def __init__(self, content: bytes, without_text: Container[int] = ()) -> None:
        self._content, self._without_text = content, without_text
        with open_pdf(content) as document:
            self.sizes: list[Size] = [document.get_page_size(index) for index in range(len(document))]

    def draw(self, index: int, size: tuple[int, int]) -> Image.Image:
        with open_pdf(self._content) as document, closing(document[index]) as page:
            # PDFium unpacks each picture whole, however small the page is drawn.
            for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                if prod(picture.get_px_size()) > limits.PIXELS:
                    raise UserError(tr(_TOO_LARGE, limit=limits.PIXELS // 1_000_000))
            for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]) if index in self._without_text else ():
                raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
            with closing(page.render(size[0] / self.sizes[index][0])) as bitmap:
                drawn: Image.Image = bitmap.to_pil().convert("RGB")
            return drawn


class PicturePages:
    def __init__(self, content: bytes) -> None:
        self._content, self.sizes = content, list[Size]()
        with self._open() as picture:
            # The further frames of any other kind are an animation's, or a camera's previews.
            for index in range(min(getattr(picture, "n_frames", 1), limits.PAGES) if picture.format == "TIFF" else 1):
                picture.seek(index)
                self.sizes.append(_as_seen(picture))

    def draw(self, index: int, size: tuple[int, int]) -> Image.Image:
        with self._open() as picture:
            picture.seek(index)
            _check_size(picture)
            picture.draft(None, (max(size), max(size)))
            upright = ImageOps.exif_transpose(picture)
            if upright.mode.startswith("I;16"):
                upright = upright.point(lambda level: level / 257)
            shown = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
            shown = shown.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
        paper = Image.new("RGB", size, "white")
        paper.paste(shown, mask=shown if shown.mode == "RGBA" else None)
        return paper

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        try:
            with Image.open(io.BytesIO(self._content), formats=_PICTURES) as picture:
                yield picture
        except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            raise UserError(tr(_TOO_LARGE, limit=limits.PIXELS // 1_000_000)) from error
        except (OSError, ValueError, EOFError, SyntaxError, TypeError, KeyError) as error:  # as Pillow does
            raise UserError(tr("It is damaged, or is a kind of picture that Caselight cannot open.")) from error


Pages = PdfPages | PicturePages


def _as_seen(picture: Image.Image) -> Size:
    """A fax's dots may be twice as high as they are wide, and a camera may have been held on its side."""
    _check_size(picture)
    if not (picture.width and picture.height):
        raise ValueError
    across, down = (float(each) if getattr(each, "denominator", 1) else 1 for each in picture.info.get("dpi", (1, 1)))
    width, height = picture.width, picture.height * (across / down if down and 0.25 < across / down < 4 else 1)
    # Pillow gives a TIFF's size as it is seen.
    turned = picture.format != "TIFF" and picture.getexif().get(_ORIENTATION) in _ON_ITS_SIDE
    return (height, width) if turned else (width, height)


def _check_size(picture: Image.Image) -> None:
    if picture.width * picture.height > limits.PIXELS:
        raise Image.DecompressionBombError
