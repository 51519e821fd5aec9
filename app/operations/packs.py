"""The model packs installed in a workspace. The settings hold only a name, so the workspace may move."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

import resources
from app.errors import UserError, system_cause
from app.store.workspace import Workspace
from inference.analyser import Analyser
from inference.pack import GUARDED, MANIFEST, Comparison, Pack, PackError
from resources.translations import tr, tr_plural
from resources.translations.formats import percent

# On fewer cases than this, a difference of several points is as likely to be chance.
FEW_CASES = 30
_MOST_NAMED = 4


@dataclass(frozen=True)
class PackCandidate:
    """A pack that is whole and runs, and what should be known before it replaces the one in use."""

    pack: Pack
    comparison: Comparison | None
    warnings: list[str]


def folder_for(workspace: Workspace, name: str | None) -> Path:
    """None is the bundled pack. A name holds its pack's version, which may be any text."""
    return workspace.folder / "packs" / re.sub(r"[^\w+-]", "_", name)[-80:] if name else resources.PACK


def current(workspace: Workspace) -> Pack:
    """Never another pack than the one that was chosen: its suggestions would pass for that one's."""
    if (name := workspace.settings.pack) is None:
        return Pack.open(resources.PACK)
    folder = folder_for(workspace, name)
    if not folder.is_dir():
        raise PackError(
            _with_way_back(
                tr(
                    "This workspace uses the model pack {name}, which is not in {folder}.",
                    name=name,
                    folder=folder.parent,
                )
            )
        )
    try:
        if (pack := Pack.open(folder)).name == name:
            return pack
    except PackError as error:
        raise PackError(_with_way_back(str(error))) from error
    raise PackError(
        _with_way_back(tr("The model pack in {folder} is no longer the one that was installed.", folder=folder))
    )


def _with_way_back(cause: str) -> str:
    return tr("{cause} Under Model pack in the Workspace menu, install it again or go back to another.", cause=cause)


def examine(workspace: Workspace, folder: Path) -> PackCandidate:
    """Changes nothing."""
    if not (folder / MANIFEST).is_file():
        raise UserError(
            tr(
                "{folder} holds no model pack. A pack is a folder with a file named {file} in it.",
                folder=folder,
                file=MANIFEST,
            )
        )
    pack, warnings = Pack.open(folder), []
    # A pack for another language may miss an English sentence and still be good, so this only warns.
    if not _passes_self_test(pack):
        warnings.append(tr("It missed the drug, the reaction or the admission in a plain English sentence."))
    in_use = workspace.settings.pack or Pack.open(resources.PACK).name
    if pack.name == in_use:
        return PackCandidate(pack, None, warnings)
    comparison = _reversed_comparison(workspace, pack) or pack.manifest.comparison
    if comparison is None or not comparison.measures:
        return PackCandidate(
            pack, None, [*warnings, tr("It has not been compared with the pack in use, and may be worse.")]
        )
    if comparison.against != in_use:
        warnings.append(
            tr(
                "It was compared with {against}, not with the pack in use, and may be worse.",
                against=comparison.against,
            )
        )
    # A missed death must not be lost in a long list.
    worse = sorted(comparison.worse, key=lambda each: (each.name not in GUARDED, each.after - each.before))
    warnings += [
        tr(
            "{measure} got worse: from {before} to {after}.",
            measure=each.title,
            before=percent(each.before, 1),
            after=percent(each.after, 1),
        )
        for each in worse[:_MOST_NAMED]
    ]
    if more := len(worse[_MOST_NAMED:]):
        warnings.append(tr_plural("{n} more of the measures got worse.", "{n} more of the measures got worse.", more))
    if comparison.cases < FEW_CASES:
        warnings.append(
            tr_plural(
                "It was compared on only {n} case, so the differences may be chance.",
                "It was compared on only {n} cases, so the differences may be chance.",
                comparison.cases,
            )
        )
    return PackCandidate(pack, comparison, warnings)


def install(workspace: Workspace, pack: Pack) -> None:
    """Copies it into the workspace and makes it the one in use. Installing the same pack again repairs it."""
    name = None if pack.name == Pack.open(resources.PACK).name else pack.name
    if name and (target := folder_for(workspace, name)).resolve() != pack.folder.resolve():
        try:
            _copy(pack, target)
        except OSError as error:
            raise UserError(
                tr("The pack cannot be copied to {folder}: {cause}.", folder=target.parent, cause=system_cause(error))
            ) from error
    if (old := workspace.settings).pack != name:
        workspace.change_settings(replace(old, pack=name, previous_pack=old.pack), seen=old)


def _passes_self_test(pack: Pack) -> bool:
    try:
        with Analyser(pack, "cpu") as analyser:
            return analyser.passes_self_test()
    except Exception as error:  # each runtime has errors of its own, and all mean the same here
        raise PackError(tr("The model pack in {folder} does not run. Train it again.", folder=pack.folder)) from error


def _reversed_comparison(workspace: Workspace, pack: Pack) -> Comparison | None:
    """On the way back, the pack in use holds the comparison of the two."""
    try:
        in_use = current(workspace)
    except PackError:
        return None
    if (made := in_use.manifest.comparison) is None or made.against != pack.name:
        return None
    return Comparison(in_use.name, made.cases, [replace(m, before=m.after, after=m.before) for m in made.measures])


def _copy(pack: Pack, target: Path) -> None:
    """Private, since a pack that was trained on patients' text can give it away. The copy is checked too."""
    target.parent.mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        copy = Path(scratch) / "new"
        copy.mkdir(mode=0o700)
        for name in (MANIFEST, *pack.manifest.checksums):
            (copy / name).touch(mode=0o600)
            shutil.copyfile(pack.folder / name, copy / name)
        if Pack.open(copy).name != pack.name:
            raise UserError(
                tr("The pack in {folder} has changed since it was checked. Choose it again.", folder=pack.folder)
            )
        if target.exists():
            target.rename(Path(scratch) / "old")
        copy.rename(target)
