"""The pages of `docs/`: their contents, their HTML and a search through them.

An address is a page's path inside `docs/`, with a heading's anchor after a `#` where it has one.
"""

import posixpath
import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import resources
from inference.text.folding import fold_words

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CONTENTS = "README.md"
# A fenced block is matched whole, so that a comment inside it is not taken for a heading.
_HEADING = re.compile(r"(?ms)^```.*?^```|^(#+) ([^\n]+)")
_LINK = re.compile(r"!?\[([^]]*)\]\(([^)]+)\)")
_MARKUP = re.compile(r"[*`|\\]|-{3,}|^(?:#+|-|\d+\.) ", re.MULTILINE)
_EXCERPT = 70


@dataclass(frozen=True)
class Section:
    page: str
    level: int
    title: str
    markdown: str  # with its heading

    @property
    def anchor(self) -> str:
        """As GitHub spells it, so that one link serves there and here."""
        return re.sub(r"[^\w -]", "", self.title.lower()).replace(" ", "-")

    @property
    def address(self) -> str:
        return self.page if self.level == 1 else f"{self.page}#{self.anchor}"

    @property
    def parent(self) -> str:
        """The title of its page or, for a page's opening, of its part of the contents."""
        if self.level > 1:
            return title(self.page)
        return next(part for part, listed in contents().items() if self.page in listed)

    @cached_property
    def text(self) -> str:
        return " ".join(_MARKUP.sub("", _LINK.sub(r"\1", self.markdown.partition("\n")[2])).split())

    @cached_property
    def folded(self) -> str:
        return f" {fold_words(self.title)} {fold_words(self.text)}"

    def links(self) -> list[str]:
        return [resolve(self.page, target) for _, target in _LINK.findall(self.markdown)]

    def excerpt(self, query: str) -> str:
        """The text from a little before the first of the words that it holds."""
        words, sought = self.text.split(), tuple(fold_words(query).split())
        first = next((at for at, word in enumerate(words) if fold_words(word).startswith(sought)), 0)
        start = max(first - 2, 0)
        shown = "… " * bool(start) + " ".join(words[start:])
        return shown if len(shown) <= _EXCERPT else shown[:_EXCERPT].rpartition(" ")[0] + " …"


@cache
def sections(page: str) -> list[Section]:
    text = (resources.DOCS / page).read_text("utf-8")
    headings = [found for found in _HEADING.finditer(text) if found[1]]
    ends = [*(found.start() for found in headings[1:]), len(text)]
    return [
        Section(page, len(found[1]), found[2].replace("`", ""), text[found.start() : end])
        for found, end in zip(headings, ends, strict=True)
    ]


def title(page: str) -> str:
    return sections(page)[0].title


@cache
def contents() -> dict[str, list[str]]:
    """The pages under each heading of the contents, in reading order."""
    return {part.title: part.links() for part in sections(CONTENTS)[1:]}


def all_pages() -> list[str]:
    return [page for pages in contents().values() for page in pages]


def resolve(page: str, target: str) -> str:
    """The address that a link on this page leads to."""
    path, mark, anchor = target.partition("#")
    return (posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page) + mark + anchor


def html(page: str) -> str:
    """Its links and pictures have whole addresses. Markup that a page spells out stays text."""
    return "".join(_section_html(section) for section in sections(page))


def search(query: str) -> list[Section]:
    """The sections in which each word begins one of theirs. Those with the words in their heading come first."""
    words = [f" {word}" for word in fold_words(query).split()]
    if not words:
        return []

    def rank(part: int, section: Section) -> tuple[bool, int, int, bool, int]:
        not_in_heading = sum(word not in f" {fold_words(section.title)}" for word in words)
        apart, mentions = "".join(words) not in section.folded, min(map(section.folded.count, words))
        return bool(not_in_heading), part, not_in_heading, apart, -mentions

    found = [
        (part, section)
        for part, listed in enumerate(contents().values())
        for page in listed
        for section in sections(page)
        if all(word in section.folded for word in words)
    ]
    return [section for _, section in sorted(found, key=lambda each: rank(*each))]


def _section_html(section: Section) -> str:
    parser = _parser()
    tokens = parser.parse(section.markdown)
    tokens[0].attrSet("id", section.anchor)
    for token in (child for block in tokens for child in block.children or ()):
        for name in {"href", "src"} & token.attrs.keys():
            token.attrSet(name, resolve(section.page, str(token.attrs[name])))
    return str(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # not at the top, since most starts never open the manual

    return MarkdownIt("commonmark", {"html": False}).enable("table")
