"""The bundled important events in plain words, for showing. `cues` finds them."""

import msgspec

from inference.scheme import LANGUAGES
from inference.triage.cues import RULES

EVENT_GROUPS = msgspec.toml.decode((RULES / "important_events.toml").read_bytes(), type=dict[str, dict[str, list[str]]])
IMPORTANT_EVENTS: dict[str, tuple[str, ...]] = {
    lang: tuple(term for group in EVENT_GROUPS.values() for term in group[lang]) for lang in LANGUAGES
}
