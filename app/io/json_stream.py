"""The items of a JSON file that may be too large to hold."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from app.errors import UserError
from app.io import limits
from resources.translations import tr, tr_later
from resources.translations.formats import number

_BLOCK = 1 << 18
_SPACE = re.compile(r"[\s\ufeff]*")
# A fault this near the end of what was read may only be a word or an escape that is cut in two.
_NEAR = 16
_BROKEN = tr_later("It is not valid JSON, or is cut short.")
# Numbers stay as they were written.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def opens(start: bytes) -> bool:
    """Whether a file that begins so is JSON, which a browser or Notepad may have saved as `.txt`."""
    return bool(re.match(rb'[\xef\xbb\xbf\xff\xfe]{0,3}[\s\[]*\{\s*"', start))


def items(stream: IO[str], key: str) -> Iterator[Any]:
    """Each document's items: those of a list, those of an object's list under `key`, or else the object itself.

    A broken document gives a UserError as its last item. Reading goes on at the next line that opens with a brace.
    """
    text = _Text(stream)
    while opening := text.peek():
        try:
            yield from _listed(text) if opening == "[" else _members(text, key)
        except UserError as error:
            goes_on = text.skip_to("\n{")
            yield error if goes_on else UserError(tr("{cause} Nothing after it was read.", cause=error))


def _listed(text: "_Text") -> Iterator[Any]:
    text.expect("[")
    while text.peek() != "]":
        yield text.value()
        if text.peek() != "]":
            text.expect(",")
    text.expect("]")


def _members(text: "_Text", key: str) -> Iterator[Any]:
    members, is_wrapper, start = {}, False, text.consumed
    text.expect("{")
    while text.peek() != "}":
        text.refuse_new_document()
        name = str(text.value())
        text.expect(":")
        text.refuse_new_document()
        if name == key and text.peek() == "[":
            is_wrapper = True
            yield from _listed(text)
        elif is_wrapper:
            text.value()
        else:
            members[name] = text.value()
            _check_length(text.consumed - start)
        if text.peek() != "}":
            text.expect(",")
    text.expect("}")
    if not is_wrapper:
        yield members


def _check_length(length: int) -> None:
    if length > limits.JSON_CHARACTERS:
        raise UserError(tr("It has more than {limit} characters.", limit=number(limits.JSON_CHARACTERS)))


class _Text:
    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._held, self._at, self._dropped = stream, "", 0, 0

    @property
    def consumed(self) -> int:
        return self._dropped + self._at

    def peek(self) -> str:
        """The next character that is no white space, or none at the end. A line end before it is left unread."""
        while (at := self._next()) == len(self._held):
            self._at = max(self._at, at - 1)
            if not self._read_more():
                return ""
        return self._held[at]

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise UserError(tr(_BROKEN))
        self._at = self._next() + 1

    def refuse_new_document(self) -> None:
        """Or a line that was cut short would swallow the next."""
        if self.peek() == "{" and self._held.endswith("\n", 0, self._next()):
            raise UserError(tr(_BROKEN))

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._held, self._next())
            except json.JSONDecodeError as error:
                may_go_on = error.pos + _NEAR >= len(self._held) or error.msg.startswith("Unterminated")
                _check_length(len(self._held) - self._at)
                if not (may_go_on and self._read_more()):
                    raise UserError(tr(_BROKEN)) from error
            except RecursionError as error:
                raise UserError(tr("It is nested too deeply.")) from error
            else:
                _check_length(end - self._at)
                # A number may go on in the next block.
                if end + _NEAR < len(self._held) or not self._read_more():
                    self._at = end
                    return value

    def skip_to(self, mark: str) -> bool:
        while (at := self._held.find(mark, self._at)) < 0:
            self._at = max(self._at, len(self._held) - len(mark))
            if not self._read_more():
                self._at = len(self._held)
                return False
        self._at = at + 1
        return True

    def _next(self) -> int:
        space = _SPACE.match(self._held, self._at)
        assert space
        return space.end()

    def _read_more(self) -> bool:
        """As much again as is held, which keeps the time linear."""
        if block := self._stream.read(max(_BLOCK, len(self._held) - self._at)):
            self._held, self._dropped, self._at = self._held[self._at :] + block, self.consumed, 0
        return bool(block)
