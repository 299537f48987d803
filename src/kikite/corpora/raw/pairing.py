"""Which recordings make a conversation: the two channels of one file, or two files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import file_digest, sha256
from pathlib import Path

import numpy as np

from kikite.audio import files
from kikite.corpora.conversation import AudioSource
from kikite.corpora.recordings import lossless_last, name_key
from kikite.errors import KikiteError

#: Roles, so that no split takes them for the same two people in every recording.
CHANNEL_NAMES = ("left", "right")
MIXED_VOICES = (
    "Who speaks when can't be told from mixed voices: give a channel or a file for each speaker "
    "(talk_A.wav, talk_B.wav), or a transcript."
)

#: A word, a number, or the A of talkA.
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")
_SEPARATORS = " ._-"
#: One side's recorder may be stopped this much earlier than the other's, as a share of the time.
_EARLY_STOP = 0.2


@dataclass(frozen=True)
class RawTalk:
    """One conversation's recording. Both sides start at the same moment."""

    name: str
    speakers: tuple[str, ...]
    sources: tuple[AudioSource, ...]
    #: 0 where the header doesn't say.
    duration_s: float

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(source.path for source in self.sources))

    @cached_property
    def digest(self) -> str:
        """Of the files' contents, since their dates don't survive a copy."""
        whole = sha256()
        for path in self.paths:
            with path.open("rb") as file:
                whole.update(file_digest(file, "sha256").digest())
        return whole.hexdigest()[:16]

    def __str__(self) -> str:
        return " with ".join(map(str, self.paths))


def find_talks(recordings: Sequence[Path], unusable: list[str]) -> list[RawTalk]:
    """Why any recording is in none of them is added to `unusable`."""
    talks: list[RawTalk] = []
    single: dict[Path, float] = {}
    why_single: dict[Path, str] = {}
    for path in _one_format_each(recordings):
        try:
            info = files.describe(path)
            doubled = info.channels == 2 and _channels_match(path)
        except KikiteError as error:
            unusable.append(str(error))
            continue
        if info.channels > 2:
            unusable.append(f"{path} has {info.channels} channels. Keep the two speakers' alone.")
        elif info.channels == 1 or doubled:
            single[path] = info.duration_s or 0
            why_single[path] = (
                "has the same sound on both channels, as if mono" if doubled else "is mono"
            )
        else:
            sources = (AudioSource(path, 0), AudioSource(path, 1))
            talks.append(RawTalk(path.stem, CHANNEL_NAMES, sources, info.duration_s or 0))
    places: dict[tuple[Path, str], RawTalk] = {}
    for talk in (*talks, *_pairs(single)):
        if (first := places.setdefault(place_of(talk.paths[0], talk.name), talk)) is not talk:
            unusable.append(f"{talk} is taken for the same conversation as {first}.")
        for path in talk.paths:
            why_single.pop(path, None)
    unusable += (
        f"{path} {why}, and no other file pairs with it by name and length. {MIXED_VOICES}"
        for path, why in why_single.items()
        if place_of(path, path.stem) not in places
    )
    return sorted(places.values(), key=lambda talk: talk.paths)


def place_of(file: Path, name: str) -> tuple[Path, str]:
    """The same for files of one `name` in one folder."""
    return file.parent.resolve(), name_key(name)


def _one_format_each(recordings: Sequence[Path]) -> list[Path]:
    ordered = lossless_last(recordings)
    return sorted({(path.parent.resolve(), path.stem): path for path in ordered}.values())


def _channels_match(path: Path) -> bool:
    heard = False
    for block in files.read_channels(path):
        power = float(np.square(block).sum())
        if np.square(block[:, 0] - block[:, -1]).sum() > 1e-3 * power + 1e-4:
            return False
        heard |= power > 1e-2
    return heard


def _pairs(lengths: Mapping[Path, float]) -> Iterator[RawTalk]:
    """Files of about one length, whose names differ in one part or which are alone in a folder."""
    ranked = []
    for order, (name, members) in enumerate(_alike(list(lengths))):
        if len(members) != 2 or len(set(map(name_key, members.values()))) != 2:
            continue
        shorter, longer = sorted(lengths[path] for path in members)
        if longer - shorter <= _EARLY_STOP * longer + 2:
            # In agent_1, agent_2, caller_1 and caller_2, the numbers are the calls.
            numbered = any(part.isdigit() for part in members.values())
            speakers, sources = tuple(members.values()), tuple(map(AudioSource, members))
            rank = longer - shorter > 0.1, numbered, round(longer - shorter), order
            ranked.append((rank, RawTalk(name, speakers, sources, longer)))
    taken: set[Path] = set()
    for _, talk in sorted(ranked, key=lambda pair: pair[0]):
        if taken.isdisjoint(talk.paths):
            taken.update(talk.paths)
            yield talk


def _alike(paths: Sequence[Path]) -> Iterator[tuple[str, dict[Path, str]]]:
    """What some files' names share, and each one's own part. The likeliest kinds come first."""
    groups: defaultdict[tuple[int, str, object], dict[Path, str]] = defaultdict(dict)
    for path in paths:
        stem, folder = path.stem, path.absolute().parent
        for part in _NAME_PART.finditer(stem):
            before, after = stem[: part.start()], stem[part.end() :]
            rest = (before + after.lstrip(_SEPARATORS)).strip(_SEPARATORS)
            groups[2 if after else 1, rest or folder.name, (folder, before)][path] = part[0]
        # Names may differ in more than one part: talk_IC01 and talk_user2.
        if named := re.fullmatch(r"(.+)[ ._-]([^ ._-]+)", stem):
            groups[0, named[1], folder][path] = named[2]
        groups[3, stem, folder.parent][path] = folder.name
        groups[4, folder.name, folder][path] = stem
    for (_, name, _), members in sorted(groups.items(), key=lambda group: group[0][0]):
        yield name, members
