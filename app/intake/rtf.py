"""The text of a Rich Text file."""

import re

from app.errors import UserError
from app.intake import picture_boxes, plain_text
from app.intake.word_form import CELL_END, ROW_END
from app.io import limits
from resources.translations import formats, tr

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_HEX_DATA = re.compile(r"(?<![\\\w])[0-9a-fA-F\r\n]{400,}")
_FORM_FIELD = re.compile(r"\{\\\*\\formfield\b((?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+)\}")
_SYMBOL_FIELD = re.compile(r'SYMBOL (\d{2,3}) \\\\f "(?:Symbol|Wingdings)"')
_INSTRUCTION = re.compile(r"\{\\\*\\fldinst\b")
_SYMBOL_FONT = re.compile(r"\{\\f(\d+)\b[^;]{0,200}?[ }](?:Symbol|Wingdings)[;{]")
_RUN = re.compile(r"(\{(?:\\[a-z]+-?\d* ?|[\r\n])++)([^{}\\]|\\'[0-9a-f]{2})\}")
_STRUCK_OUT = re.compile(r"\{(?=[^{}]{0,400}?\\deleted\b(?!0))[^{}]*+\}")
# The library passes over these, though they may hold the report.
_ASIDES = re.compile(r"\\shptxt\b|\\footnote\b")
_PICTURE = re.compile(r"(?=\{(?:\\\*\\shppict|\\pict|\\object)\b)")
_UNSET = 25


def is_in(content: bytes) -> bool:
    return bool(_OPENING.match(content))


def text(content: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    if not (opening := _OPENING.match(content)):
        raise UserError(tr("It is not a Rich Text file."))
    source = _HEX_DATA.sub("", content[opening.end() :].decode("cp1252", "replace"))
    limits.check_size(len(source), limits.MARKUP_BYTES)
    source = _with_signs(_PICTURE.sub(picture_boxes.PICTURE, _STRUCK_OUT.sub("", source)))
    try:
        asides = (rtf_to_text("{" + source[at.end() : at.end() + 100_000], errors="replace") for at in _asides(source))
        parts = [rtf_to_text(source, errors="replace"), *map(str.strip, asides)]
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise UserError(tr("It is damaged.")) from error
    said = "\n\n".join(dict.fromkeys(parts)).translate(plain_text.SYMBOL_TRANSLATION)
    # The library ends each cell with a bar.
    return said.replace("|\n", ROW_END).replace("|", CELL_END) if "\\cell" in source else said


def _asides(source: str) -> list[re.Match[str]]:
    if len(found := list(_ASIDES.finditer(source))) > limits.FIELDS:
        raise UserError(tr("It has more than {limit} text boxes and footnotes.", limit=formats.number(limits.FIELDS)))
    return found


def _with_signs(source: str) -> str:
    """A tick and a µ are no text to the library, and without them a form or a dose says something else."""
    first, *fields = _INSTRUCTION.split(source)
    source = first + "".join(f"{{{_field_text(field)}}}{{\\*\\fldinst{field}" for field in fields)
    fonts = set(_SYMBOL_FONT.findall(source[:200_000]))

    def in_font(run: re.Match[str]) -> str:
        if fonts.isdisjoint(re.findall(r"\\f(\d+)", run[1])[-1:]):
            return run[0]
        return _sign(int(run[2][2:], 16) if len(run[2]) > 1 else ord(run[2])) or run[0]

    return _RUN.sub(in_font, source) if fonts else source


def _field_text(field: str) -> str:
    if symbol := _SYMBOL_FIELD.search(field[:1000]):
        return _sign(int(symbol[1]))
    if not (data := _FORM_FIELD.search(field[:20_000])):
        if "FORMCHECKBOX" in field[:1000].partition("\\fldrslt")[0]:
            raise UserError(tr("It is a form that was saved without its ticks. Ask for it as .docx or PDF."))
        return ""
    said = {word: int(number) for word, number in re.findall(r"\\ff(type|res|defres)(\d{1,3})", data[1])}
    chosen = said.get("defres", 0) if said.get("res", _UNSET) == _UNSET else said["res"]
    if said.get("type") == 1:
        return plain_text.TICKED_BOX if chosen else plain_text.EMPTY_BOX
    return "".join(re.findall(r"\\ffl\b ?([^{}]*)", data[1])[chosen : chosen + 1])


def _sign(code: int) -> str:
    return plain_text.SYMBOLS.get(f"F0{code:02X}", "")
