"""The coding model: a table of vectors, what it remembers of terms, and the small network that weighs the evidence.

It reads nothing of the encoder, so training that leaves it as it is.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from inference.coding.features import key, parts, units
from inference.pack import CODING, Pack

Floats = NDArray[np.float32]
Keys = NDArray[np.uint32]
_STEP = 2000
_IN_USE: WeakValueDictionary[str, "CodingModel"] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class CodingModel:
    # A row for each part of `features`, of four-bit numbers that are packed in twos.
    row_keys: Keys
    packed_rows: NDArray[np.uint8]
    row_scales: NDArray[np.float16]
    # For each term, in order of key: how often it is reported, and for how many wordings people chose it.
    term_keys: Keys
    term_counts: NDArray[np.float16]
    # In order of wording: a wording, a term, how often people paired them, and whether a model did.
    pair_wordings: Keys
    pair_terms: Keys
    pair_counts: NDArray[np.float16]
    # Two layers, whose last row is their bias.
    hidden: Floats
    output: Floats
    # The lowest chance at which a term needs no look.
    sure_from: Floats

    @classmethod
    def read(cls, path: Path) -> "CodingModel":
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**arrays)

    @classmethod
    def of(cls, pack: Pack) -> "CodingModel":
        """One for all who need it, since a site's own pack holds a copy of the bundled one."""
        checksum = pack.manifest.checksums[CODING]
        return _IN_USE.get(checksum) or _IN_USE.setdefault(checksum, cls.read(pack.folder / CODING))

    def write(self, path: Path) -> None:
        np.savez_compressed(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    def vectors(self, folded_names: Sequence[str], progress: Callable[[int, int], object] | None = None) -> Floats:
        """Of length 1, or 0 where nothing of a name is known."""
        found = np.zeros((len(folded_names), self._table.shape[1]), np.float32)
        known: dict[str, Floats | None] = {}
        for at, name in enumerate(folded_names):
            if progress and at % _STEP == 0:
                progress(at, len(folded_names))
            for unit in units(name):
                if unit not in known:
                    known[unit] = self.unit_vector(unit) if " " not in unit or self.knows(unit) else None
                if (vector := known[unit]) is not None:
                    found[at] += vector
        found /= lengths(found)[:, None]
        return found

    def knows(self, unit: str) -> bool:
        return key(unit) in self._rows

    def unit_vector(self, unit: str) -> Floats:
        rows, weights = [], []
        for part, weight in parts(unit):
            if (row := self._rows.get(key(part))) is not None:
                rows.append(row)
                weights.append(weight)
        return (np.array(weights, np.float32) * self.row_scales[rows]) @ (self._table[rows] - np.float32(7.5))

    def commonness(self, terms: Keys) -> Floats:
        at = self.term_keys.searchsorted(terms) % len(self.term_keys)
        counts: Floats = (self.term_counts[at] * (self.term_keys[at] == terms)[:, None]).astype(np.float32)
        return counts

    def pairings(self, folded: str) -> Iterable[tuple[int, Floats]]:
        """The keys of the terms that this very wording was given, each with its counts."""
        wording = np.uint32(key(folded))
        found = slice(self.pair_wordings.searchsorted(wording), self.pair_wordings.searchsorted(wording, "right"))
        return zip(self.pair_terms[found].tolist(), self.pair_counts[found].astype(np.float32), strict=True)

    def odds(self, evidence: Floats) -> Floats:
        """Each candidate's log odds against none of them being right."""
        hidden = np.tanh(evidence @ self.hidden[:-1] + self.hidden[-1])
        odds: Floats = np.hstack([hidden, evidence]) @ self.output[:-1] + self.output[-1]
        return odds

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {each: row for row, each in enumerate(self.row_keys.tolist())}

    @cached_property
    def _table(self) -> NDArray[np.uint8]:
        return np.hstack([self.packed_rows >> 4, self.packed_rows & 15])


def lengths(vectors: Floats) -> Floats:
    """Never 0, so that they can be divided by."""
    found: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors)) + np.float32(1e-9)
    return found
