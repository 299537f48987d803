"""The recording that goes with a transcript, and who is on which of its channels."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kikite.audio import files
from kikite.corpora.conversation import AudioSource, Conversation
from kikite.corpora.distributions import identify
from kikite.corpora.readers.common import fold
from kikite.errors import KikiteError

_FOLDERS = (".", "audio", "wav", "media", "../audio", "../wav", "../media")
_RATE = 8000
_FRAMES_PER_S = 20
#: Of each speaker talking alone. It is plenty, and spares decoding the rest.
_ENOUGH_FRAMES = 20 * _FRAMES_PER_S
_MAX_CHANNELS = 8


class Recordings:
    """Lists each folder once, however many transcripts lie in it."""

    def __init__(self, channels: Sequence[str] = ()) -> None:
        self._channels = channels
        self._by_stem: dict[Path, dict[str, Path]] = {}

    def attach(self, conversation: Conversation, transcript: Path) -> Conversation:
        """`talk_A.wav` is speaker A's alone; `talk.wav` is everyone's."""
        if not conversation.timed:
            return conversation
        folders = [transcript.parent / folder for folder in _FOLDERS]
        name = conversation.name.rpartition("/")[2]
        # talk.annotated.eaf and CEJC's talk-luu.eaf belong to talk.wav.
        stems = [name, name.partition(".")[0], name.removesuffix("-luu"), f"{name}.mix"]
        voices: Mapping[str, str] = {}
        if identified := identify(transcript):
            distribution, talk = identified
            own_name = transcript.absolute().parent.name
            folders += (transcript.parent / f.format(own_name) for f in distribution.audio_folders)
            stems.append(talk)
            voices = distribution.voices
        audio = {
            speaker: AudioSource(own)
            for speaker in conversation.speakers
            if (own := self._find(folders, _own_stems(stems, speaker, conversation.media, voices)))
        }
        rest = [speaker for speaker in conversation.speakers if speaker not in audio]
        taken = {source.path for source in audio.values()}
        linked = [_stem(media) for media in conversation.media]
        common = self._find(folders, stems + linked * (len(set(linked)) == 1))
        if conversation.format == "J-CRe3":
            common = common or self._find([transcript.parent / "../../recording" / name], ["audio"])
        if not audio and not common and (unclaimed := self._unclaimed(transcript.parent, name)):
            note = f"Read without {unclaimed.name}: name it {name}_SPEAKER if it is one speaker's."
            return replace(conversation, notes=(*conversation.notes, note))
        if not rest or not common or common in taken:
            return replace(conversation, audio=audio)
        try:
            channels = files.describe(common).channels
            heard = {} if self._channels else _channels_by_loudness(conversation, common, channels)
        except KikiteError as error:
            note = f"Read without its recording. {error}"
            return replace(conversation, audio=audio, notes=(*conversation.notes, note))
        if channels > 1 and self._channels:
            heard = self._named_channels(conversation, common, channels)
        shared = len(conversation.speakers) > 1
        for speaker in rest:
            audio[speaker] = AudioSource(
                common, heard.get(speaker), shared and speaker not in heard
            )
        notes = conversation.notes
        if shared and channels > 1 and not heard:
            notes += ("Its channels don't part the speakers, so they are mixed. See --channels.",)
        return replace(conversation, audio=audio, notes=notes)

    def _find(self, folders: Sequence[Path], stems: Sequence[str]) -> Path | None:
        listings = [self._listing(folder) for folder in folders]
        found = (listing.get(name_key(stem)) for stem in stems for listing in listings)
        return next(filter(None, found), None)

    def _unclaimed(self, folder: Path, name: str) -> Path | None:
        """One of a recording's halves, under a name that doesn't say whose it is."""
        return self._find([folder], [f"{name}_{side}" for side in ("l", "left", "1", "ch1")])

    def _listing(self, folder: Path) -> dict[str, Path]:
        if folder not in self._by_stem:
            paths = [path for path in folder.glob("*") if path.suffix.lower() in files.SUFFIXES]
            self._by_stem[folder] = {name_key(path.stem): path for path in lossless_last(paths)}
        return self._by_stem[folder]

    def _named_channels(self, conversation: Conversation, path: Path, count: int) -> dict[str, int]:
        named = {speaker: channel for channel, speaker in enumerate(self._channels) if speaker}
        if len(self._channels) > count or not named.keys() <= set(conversation.speakers):
            raise KikiteError(
                f"--channels doesn't fit {path}, which has {count} channels and the speakers "
                f"{', '.join(conversation.speakers)}."
            )
        return named


def lossless_last(recordings: Iterable[Path]) -> list[Path]:
    """So that in a table by name, talk.wav takes the place of talk.mp4."""
    return sorted(recordings, key=lambda path: (path.suffix.lower() in (".flac", ".wav"), path))


def name_key(stem: str) -> str:
    """The same for names that differ only in width, case and separators."""
    return re.sub(r"[ ._-]", "_", fold(stem))


def _stem(media: str) -> str:
    return Path(media).stem if Path(media).suffix.lower() in files.SUFFIXES else media


def _own_stems(
    stems: Sequence[str], speaker: str, media: Sequence[str], voices: Mapping[str, str]
) -> list[str]:
    """The speakers user_utterance and IC01_玲子 also go by their first word."""
    names = [name for name in dict.fromkeys((speaker, name_key(speaker).partition("_")[0])) if name]
    names += (voice for start, voice in voices.items() if speaker.startswith(start))
    linked = [
        stem
        for stem in map(_stem, media)
        for name in names
        if f"_{name_key(stem)}".endswith(f"_{name_key(name)}")
    ]
    pairs = [(stem, name) for name in names for stem in stems]
    return [f"{stem}_{name}" for stem, name in pairs] + linked + [f"{n}_{s}" for s, n in pairs]


def _channels_by_loudness(conversation: Conversation, path: Path, count: int) -> dict[str, int]:
    """A speaker's channel is the one that is loud while only they talk, if one stands out."""
    speakers = conversation.speakers
    if len(speakers) < 2 or not 2 <= count <= _MAX_CHANNELS:
        return {}
    timed = [
        (u.speaker, u.start, u.end)
        for u in conversation.utterances
        if u.start is not None and u.end
    ]
    talks = np.zeros(
        (len(speakers), int(max((end for *_, end in timed), default=0) * _FRAMES_PER_S) + 1), bool
    )
    for speaker, start, end in timed:
        talks[speakers.index(speaker), int(start * _FRAMES_PER_S) : int(end * _FRAMES_PER_S)] = True
    alone = talks & (talks.sum(axis=0) == 1)
    wanted = np.minimum(alone.sum(axis=1), _ENOUGH_FRAMES)
    power = np.zeros((len(speakers), count))
    frames = np.zeros(len(speakers))
    position = 0
    for block in _frame_power(path, count):
        mask = alone[:, position : position + len(block)]
        power += mask @ block[: mask.shape[1]]
        frames += mask.sum(axis=1)
        position += len(block)
        if (frames >= wanted).all():
            break
    # Each channel is scaled by its own total, so the microphones' gains don't matter.
    mean = power / np.maximum(frames, 1)[:, None] + 1e-9
    share = mean / mean.sum(axis=0)
    best, ranked = share.argmax(axis=1).tolist(), np.sort(share, axis=1)
    return {
        speaker: channel
        for speaker, channel, shares in zip(speakers, best, ranked, strict=True)
        if best.count(channel) == 1 and shares[-1] - shares[-2] >= 0.2
    }


def _frame_power(path: Path, count: int) -> Iterator[np.ndarray]:
    """Blocks with a row for each frame and a column for each channel."""
    size = _RATE // _FRAMES_PER_S
    for blocks in zip(*(files.read_blocks(path, _RATE, c) for c in range(count)), strict=True):
        samples = np.stack(blocks, axis=1)[: len(blocks[0]) // size * size]
        yield (samples.reshape(-1, size, count) ** 2).mean(axis=1)
