"""Which of a folder's files are its transcripts, and which are about them or repeat them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from kikite.audio.files import SUFFIXES as AUDIO_SUFFIXES
from kikite.corpora.distributions import one_for_each_talk
from kikite.corpora.readers.maptask import FILE_NAME as MAPTASK_FILE
from kikite.corpora.reading import SUFFIXES, kind_of
from kikite.corpora.sources.catalog import CATALOG

_ABOUT_THE_DATA = re.compile(r"(?i)(?:readme|licen[cs]e|source|notice)(?:\.txt|\.md)?")
_DOCUMENTATION = re.compile(r"(?i)docs?|meta(?:data|info)?")
_MAX_NAMED = 5


def is_data(file: Path) -> bool:
    """Whether it is a transcript or a recording, going by its name."""
    return kind_of(file) in {*SUFFIXES, *AUDIO_SUFFIXES} and not _ABOUT_THE_DATA.fullmatch(
        file.name
    )


def transcripts_among(found: Sequence[Path], folder: Path, notes: list[str]) -> list[Path]:
    """What is passed over is added to `notes`."""
    files = [file for file in found if not _ABOUT_THE_DATA.fullmatch(file.name)]
    transcripts = [file for file in files if kind_of(file) in SUFFIXES]
    known = {*SUFFIXES, *AUDIO_SUFFIXES, ".id", ".md", ".pfsx"}
    if others := [file.name for file in files if kind_of(file) not in known]:
        notes.append(f"Not transcripts, so not read: {some(others)}.")
    if one_for_each_talk(transcripts, prefer_tiers=False):
        transcripts = _without_documentation(transcripts, folder, notes)
    return _one_for_each_dialogue(_without_side_files(transcripts, notes))


def _without_documentation(files: Sequence[Path], folder: Path, notes: list[str]) -> list[Path]:
    """A corpus's manuals would be read as prose."""
    aside = {
        file
        for file in files
        if any(map(_DOCUMENTATION.fullmatch, file.relative_to(folder).parts[:-1]))
    }
    if aside:
        notes.append(f"About the corpus, so not read: {some(sorted(f.name for f in aside))}.")
    return [file for file in files if file not in aside]


def without_other_versions(
    files: Sequence[Path], talks: Mapping[Path, Sequence[Path]], notes: list[str]
) -> list[Path]:
    others = {file for rest in talks.values() for file in rest}
    if others:
        read = some([file.name for file, rest in talks.items() if rest])
        passed = some(sorted(file.name for file in others))
        notes.append(f"Each talk is read once, from {read}. Its other files: {passed}.")
    return [file for file in files if file not in others]


def _without_side_files(files: Sequence[Path], notes: list[str]) -> list[Path]:
    """A public corpus's repository also has schemas, statistics and the like."""
    names = [file.absolute().as_posix() for file in files]
    data: set[Path] = set()
    repositories = set()
    for corpus in CATALOG.values():
        held = [file for file, name in zip(files, names, strict=True) if corpus.holds(name)]
        data.update(held)
        if held and corpus.commit:
            repositories |= {up for up in held[0].parents[:5] if (up / "README.md").exists()}
    # The innermost folder with a README is the corpus's own.
    repositories -= {up for folder in repositories for up in folder.parents}
    aside = {file for file in files if file not in data and repositories & set(file.parents)}
    if aside:
        notes.append(f"Not part of the corpus's data: {some(sorted(f.name for f in aside))}.")
    return [file for file in files if file not in aside]


def _one_for_each_dialogue(files: Sequence[Path]) -> list[Path]:
    """Map Task has four files for a dialogue; J-CRe3 has a KNP file, and revised transcripts."""
    timed = {f.parent.name for f in files if f.parent.parent.name == "transcriptions"}
    chosen: dict[object, Path] = {}
    for file in files:
        if named := MAPTASK_FILE.fullmatch(file.name):
            chosen[file.parent.parent, named[1]] = file
        elif file.parent.name in timed and CATALOG["j-cre3"].holds(file.as_posix()):
            chosen[file.parent] = file
        elif not (file.parent.name == "textual_annotations" and file.stem in timed):
            chosen[file] = file
    return list(chosen.values())


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more
