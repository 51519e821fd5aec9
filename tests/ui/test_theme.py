import ast
from pathlib import Path

import pytest

import resources
import ui
from ui import theme


@pytest.fixture
def by_night(qapp):
    theme.follow_system()
    yield lambda dark: theme.paint(dark)
    theme.paint(False)


def _luminance(name):
    red, green, blue = (
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4
        for each in theme.colour(name).getRgbF()[:3]
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("dark", [False, True])
def test_words_and_icons_can_be_read_by_day_and_by_night(by_night, dark):
    by_night(dark)
    inks = ("text", "quiet", "accent", "danger", "warning", "good")
    pairs = [(ink, ground) for ink in inks for ground in ("paper", "window", "chosen")]
    for pair in (*pairs, ("on_primary", "primary")):
        low, high = sorted(map(_luminance, pair))
        assert high / low >= 4.5, pair
    for file in resources.ICONS.glob("*.svg"):
        picture = theme.icon(file.stem, "danger").pixmap(48).toImage()
        solid = (picture.pixelColor(x, y) for x in range(48) for y in range(48))
        assert next(each for each in solid if each.alpha() == 255) == theme.colour("danger"), file.name


def test_no_symbol_of_a_font_stands_in_for_an_icon():
    for path in Path(ui.__file__).parent.rglob("*.py"):
        words = (node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant))
        # Shapes, dingbats and the like.
        assert not [sign for each in words for sign in str(each) if "\u2300" <= sign <= "\u2bff"], path
