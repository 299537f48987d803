"""Files, folders and archives of conversations."""

import atexit
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from kikite.audio.files import SUFFIXES as AUDIO_SUFFIXES
from kikite.corpora.conversation import INFERRED, Conversation, ReadOptions
from kikite.corpora.distributions import one_for_each_talk
from kikite.corpora.raw import Intake, TranscriptMaker
from kikite.corpora.readers.common import NoTextField, letters
from kikite.corpora.readers.lhotse import FORMAT as LHOTSE
from kikite.corpora.reading import SUFFIXES, NoSpeech, kind_of, read_file
from kikite.corpora.recordings import Recordings
from kikite.corpora.selection import some, transcripts_among, without_other_versions
from kikite.corpora.sources.archives import is_archive, unpack
from kikite.corpora.sources.catalog import CATALOG, cache_folder
from kikite.errors import KikiteError

_HIDDEN = (".", "~$", "__MACOSX")
_MAX_LINES = 20


@dataclass(frozen=True, slots=True)
class Corpus:
    """Conversations with distinct names. `notes` tells of everything that was passed over."""

    conversations: tuple[Conversation, ...]
    notes: tuple[str, ...] = ()


def read_all(
    *paths: str | PathLike[str],
    options: ReadOptions = INFERRED,
    maker: TranscriptMaker | None = None,
) -> Corpus:
    """Every conversation in these files, folders and archives.

    With a `maker`, that includes those of recordings that have no transcript.
    """
    files: dict[Path, Path] = {}
    notes: list[str] = []
    intake = Intake(maker, options, notes) if maker else None
    for given in paths:
        for file in _find_files(Path(given).expanduser(), notes, intake):
            files.setdefault(file.resolve(), file)
    conversations: list[Conversation] = []
    broken: list[str] = []
    silent: list[str] = []
    recordings = Recordings(options.channels)
    prefer_tiers = bool(options.tiers or options.trp_tiers or options.class_tiers)
    talks = one_for_each_talk(list(files.values()), prefer_tiers)
    about: list[str] = []
    transcripts = without_other_versions(list(files.values()), talks, notes)
    for file in intake.set_own_aside(transcripts) if intake else transcripts:
        try:
            conversations += read_file(file, options, recordings)
        except NoSpeech:
            silent.append(file.name)
        except KikiteError as error:
            # Beside a corpus's talks, a table without words lists its speakers or the like.
            if talks and file not in talks and isinstance(error.__cause__, NoTextField):
                about.append(file.name)
            else:
                broken.append(str(error))
    if intake and (options.skip_broken or not broken):
        conversations += intake.conversations(conversations, broken, silent)
    if broken and not (options.skip_broken and conversations):
        has_more = conversations or (intake and intake.has_more and not options.skip_broken)
        advice = ["To go on without what can't be read, add --skip-broken."] if has_more else []
        raise KikiteError("\n".join([*_first_lines(broken), *advice]))
    if about:
        notes.append(f"No column of text, so not read: {some(about)}. See --column.")
    if silent:
        notes.append(f"Without any utterance: {some(silent)}.")
    if not conversations:
        raise KikiteError(" ".join([f"No transcripts in {', '.join(map(str, paths))}.", *notes]))
    notes += (f"Skipped {message}" for message in broken)
    conversations = _without_copies(conversations, notes)
    return Corpus(tuple(_named_apart(conversations)), (*notes, *_summarise(conversations)))


def list_files(folder: Path) -> list[Path]:
    """All files under `folder` but the hidden ones, in a fixed order."""

    def fail(error: OSError) -> None:
        raise KikiteError(f"Can't read {error.filename}: {error.strerror}.")

    files: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        # A model trained from this folder may have been saved in it.
        is_model = "model.json" in names and Path(parent) != folder
        if (real := Path(parent).resolve()) in seen or is_model:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        files += (Path(parent, name) for name in sorted(names) if not name.startswith(_HIDDEN))
    return files


def _find_files(path: Path, notes: list[str], intake: Intake | None) -> list[Path]:
    """The transcripts. Recordings go to `intake`, if there is one."""
    if not path.exists() and str(path) in CATALOG and (cache_folder() / path).exists():
        path = cache_folder() / path
    if not path.exists():
        hint = f" To get that corpus, run: kikite fetch {path}" if str(path) in CATALOG else ""
        raise KikiteError(f"There is no file or folder at {path}.{hint}")
    if unpacked := is_archive(path):
        # Recordings in it are read later, so it stays until the program ends.
        scratch = Path(tempfile.mkdtemp(prefix="kikite-"))
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        unpack(path, scratch / path.name)
        path = scratch / path.name
    found = list_files(path) if path.is_dir() else [path]
    sounds = [file for file in found if file.suffix.lower() in AUDIO_SUFFIXES]
    if intake:
        intake.add(path, sounds, lasting=not unpacked)
    elif sounds and len(sounds) == len(found):
        notes.append("kikite train and kikite evaluate make transcripts from recordings.")
    if path.is_dir():
        return transcripts_among(found, path, notes)
    return [] if sounds else found


def _without_copies(conversations: Sequence[Conversation], notes: list[str]) -> list[Conversation]:
    """talk.json, talk.srt and an annotated copy of talk.eaf must not fall into different splits."""
    kept: dict[object, Conversation] = {}
    copies = []
    # The original has the shorter name. Keeping a copy's name would change the splits.
    for each in sorted(
        conversations, key=lambda c: (SUFFIXES.index(kind_of(_path(c))), len(_path(c).name))
    ):
        path = _path(each)
        words = letters("".join(said.text for said in each.utterances))
        # Lhotse lists a recording among its supervisions, and again among its cuts.
        stem = each.name.rpartition("/")[2] if each.format == LHOTSE else path.name
        first = kept.setdefault((stem.partition(".")[0], hash(words)), each)
        # Exports often have a folder of their own. One format in two folders is the user's choice.
        if first.path != path and (
            _path(first).parent == path.parent or first.format != each.format
        ):
            copies.append(each)
    if copies:
        names = [_path(copy).name for copy in copies]
        notes.append(f"The same conversation as another file, so not read twice: {some(names)}.")
    dropped = set(map(id, copies))
    return [conversation for conversation in conversations if id(conversation) not in dropped]


def _named_apart(conversations: Sequence[Conversation]) -> Iterator[Conversation]:
    counts = Counter(conversation.name for conversation in conversations)
    used: Counter[str] = Counter()
    for each in conversations:
        name = each.name if counts[each.name] == 1 else f"{_path(each).parent.name}/{each.name}"
        used[name] += 1
        yield replace(each, name=name if used[name] == 1 else f"{name} ({used[name]})")


def _summarise(conversations: Sequence[Conversation]) -> list[str]:
    names: defaultdict[str, list[str]] = defaultdict(list)
    for conversation in conversations:
        for note in conversation.notes:
            names[note].append(_path(conversation).name)
    return _first_lines([f"{some(files)}: {note}" for note, files in names.items()])


def _first_lines(lines: Sequence[str]) -> list[str]:
    more = [f"... and {len(lines) - _MAX_LINES} more."] if len(lines) > _MAX_LINES else []
    return [*lines[:_MAX_LINES], *more]


def _path(conversation: Conversation) -> Path:
    return conversation.path or Path(conversation.name)
