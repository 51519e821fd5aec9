"""A model pack: a folder of data with a manifest. Loading one runs none of its contents."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from inference import scheme
from resources.translations import for_storage, tr, tr_stored

FORMAT = 1
MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.json"
# The three encoder graphs read the same 8-bit weights. The two for the GPU widen them as they load.
INT8_ENCODER, FLOAT_ENCODER, HALF_ENCODER = "encoder.int8.onnx", "encoder.float.onnx", "encoder.half.onnx"
ENCODER_WEIGHTS = "encoder.weights"
LINKS = "links.onnx"
TRIAGE_GRAPH, TRIAGE_SETTINGS = "triage.onnx", "triage.json"
TRIAGE_VOCABULARY, TRIAGE_LEXICON = "triage.vocabulary.npz", "triage.lexicon.json"
TRIAGE = (TRIAGE_GRAPH, TRIAGE_SETTINGS, TRIAGE_VOCABULARY, TRIAGE_LEXICON)
REQUIRED = (TOKENIZER, INT8_ENCODER, FLOAT_ENCODER, HALF_ENCODER, ENCODER_WEIGHTS, LINKS, *TRIAGE)
# A pack without it proposes each case span by span.
CASE_GRAPH = "case.onnx"
# The case model reads its own pack's. Coding itself always uses the bundled pack's.
CODING = "coding.npz"
# Release 0.1.0 could let the encoder read outcomes too. Without that head, such a pack may miss deaths that it found.
OUTCOME_HEAD = "outcomes.npz"
# A share that falls by less than this is not called worse, unless it is one of `GUARDED`.
TOLERANCE = 0.01
DEATHS_FOUND, SERIOUS_FOUND = for_storage("Deaths found"), for_storage("Serious cases found")
GUARDED = (DEATHS_FOUND, SERIOUS_FOUND, for_storage("Built-in examples: deaths found"))


class PackError(Exception):
    """The pack is missing, damaged or of another format."""


class Measure(msgspec.Struct, frozen=True):
    """A share from 0 to 1, of which more is better, and the number of labelled items behind it."""

    name: str
    before: float
    after: float
    labelled: int

    @property
    def title(self) -> str:
        return tr_stored(self.name)


class Comparison(msgspec.Struct, frozen=True):
    """A new pack and the pack named `against`, on cases that were held out of training."""

    against: str
    cases: int
    measures: list[Measure]

    @property
    def worse(self) -> list[Measure]:
        """One death or serious case fewer is always worse."""
        return [m for m in self.measures if round(m.before - m.after, 6) > (0 if m.name in GUARDED else TOLERANCE)]


# Defaults are left out, so that a new field does not rename the packs that have no use for it.
class Manifest(msgspec.Struct, frozen=True, omit_defaults=True):
    format: int
    version: str
    labels: dict[str, list[str]]
    encoder: dict[str, Any]
    training: dict[str, Any]
    thresholds: dict[str, float] = {}
    # Raw span confidences, and the share of spans that were right at each on dev.
    calibration: tuple[list[float], list[float]] = ([0.0, 1.0], [0.0, 1.0])
    # The weights that give a whole item of the proposed case its score, fitted on answers that were held out.
    case_confidence: dict[str, float] = {}
    # The lowest calibrated score that the window calls confident.
    confident: float = 1.0
    scores: dict[str, dict[str, float]] = {}
    checksums: dict[str, str] = {}
    comparison: Comparison | None = None


def labels() -> dict[str, list[str]]:
    """The order of the graphs' outputs, which a pack and the program must agree on."""
    return {
        "types": list(scheme.TYPES),
        "labels": [f"{types[0]}.{key}={value}" for key, types, values in scheme.LABELS for value in values],
        "relations": list(scheme.RELATIONS),
        "categories": list(scheme.CATEGORIES),
    }


@dataclass(frozen=True)
class Pack:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Pack":
        """Checks every file against its checksum first."""
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
            if strays := [name for name in manifest.checksums if Path(name).name != name]:
                raise PackError(
                    tr(
                        "The model pack in {folder} is damaged: it names {file}, which is outside it.",
                        folder=folder,
                        file=strays[0],
                    )
                )
            names = sorted({*REQUIRED, *manifest.checksums, *[CASE_GRAPH, CODING] * (folder / CASE_GRAPH).exists()})
            damaged = [name for name in names if _checksum(folder / name) != manifest.checksums.get(name)]
        except OSError as error:
            raise PackError(
                tr(
                    "The model pack cannot be read: {file}: {cause}.",
                    file=error.filename,
                    cause=error.strerror or error,
                )
            ) from error
        except msgspec.DecodeError as error:
            raise PackError(
                tr(
                    "The model pack in {folder} is damaged: {file} is not valid ({cause}).",
                    folder=folder,
                    file=MANIFEST,
                    cause=error,
                )
            ) from error
        if OUTCOME_HEAD in manifest.checksums:
            raise PackError(
                tr(
                    "The model pack in {folder} was trained with --encoder-outcomes, which this release no "
                    "longer has, so it could miss deaths that it used to find. Go back to the bundled pack, and "
                    "train a new one.",
                    folder=folder,
                )
            )
        if damaged:
            raise PackError(
                tr(
                    "The model pack in {folder} is damaged: {file} fails its checksum. Copy it again.",
                    folder=folder,
                    file=damaged[0],
                )
            )
        if manifest.format != FORMAT or manifest.labels != labels():
            raise PackError(tr("The model pack in {folder} was made for another release of Caselight.", folder=folder))
        return cls(folder, manifest)

    @classmethod
    def seal(cls, folder: Path, manifest: Manifest) -> "Pack":
        """Writes the manifest, with the checksums of what the folder holds now."""
        checksums = {path.name: _checksum(path) for path in sorted(folder.iterdir()) if path.name != MANIFEST}
        manifest = msgspec.structs.replace(manifest, checksums=checksums)
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")
        return cls(folder, manifest)

    @property
    def decides_cases(self) -> bool:
        return CASE_GRAPH in self.manifest.checksums

    @property
    def untrained(self) -> list[str]:
        """The files that training the encoder leaves as they are."""
        return [name for name in (*TRIAGE, CODING) if name in self.manifest.checksums]

    @property
    def name(self) -> str:
        """The version, and a digest that tells two packs of one version apart."""
        return f"{self.manifest.version}+{hashlib.sha256(msgspec.json.encode(self.manifest)).hexdigest()[:8]}"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
