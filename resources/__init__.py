"""What ships beside the code: the model pack, icons, fonts, the style sheet and the invented demo cases."""

from pathlib import Path

FOLDER = Path(__file__).parent
PACK = FOLDER / "pack"
DEMO = FOLDER / "demo.csv"
DEMO_HISTORY = FOLDER / "demo_history.toml"
ICON = FOLDER / "icon.svg"
ICONS = FOLDER / "icons"
STYLE = FOLDER / "style.qss"
WINDOW_FONT = FOLDER / "inter"
# The wheel and the bundle keep it beside this package, as the source does.
DOCS = FOLDER.parent / "docs"
KOREAN_FONT = FOLDER / "fonts" / "NanumGothicCoding.ttf.xz"
