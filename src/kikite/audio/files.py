"""Recordings on disk: WAV, FLAC, MP3, Ogg and M4A in, WAV out."""

import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, groupby
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE
from kikite.errors import KikiteError

if TYPE_CHECKING:
    from av.audio.frame import AudioFrame
    from av.audio.stream import AudioStream
    from av.container import InputContainer

SUFFIXES = frozenset(
    {".wav", ".w64", ".aif", ".aiff", ".flac", ".mp3", ".aac"}
    | {".ogg", ".oga", ".opus", ".m4a", ".mp4", ".webm"}
)
# FFmpeg also knows playlists, which would make it open other files and addresses.
_FORMATS = "wav,w64,aiff,flac,mp3,ogg,mov,aac,matroska"
_BLOCK_S = 1
#: Joined MP3 files have tags between them that don't decode. More in a row than this is damage.
_MAX_BAD_PACKETS = 4


@dataclass(frozen=True, slots=True)
class AudioInfo:
    sample_rate: int
    channels: int
    #: As the header gives it, if it does.
    duration_s: float | None


def describe(path: str | PathLike[str]) -> AudioInfo:
    """Read a recording's header."""
    with _opened(Path(path)) as (container, stream):
        duration_s = container.duration / 1e6 if container.duration else None
        return AudioInfo(stream.rate, stream.channels, duration_s)


def read(
    path: str | PathLike[str], rate: int = RATE, channel: int | None = None
) -> NDArray[np.float32]:
    """A whole recording, as `read_blocks` gives it."""
    return np.concatenate(list(read_blocks(path, rate, channel)))


def read_blocks(
    path: str | PathLike[str], rate: int = RATE, channel: int | None = None
) -> Iterator[NDArray[np.float32]]:
    """One `channel` (the first is 0) or the mean of all, at `rate`, a second at a time."""
    for block in read_channels(path, rate):
        if channel is not None and not 0 <= channel < block.shape[1]:
            raise KikiteError(f"{path} has no such channel: it has {block.shape[1]}.")
        yield block.mean(axis=1) if channel is None else block[:, channel].copy()


def read_channels(path: str | PathLike[str], rate: int = RATE) -> Iterator[NDArray[np.float32]]:
    """A second at a time, with a column for each channel."""
    heard = False
    with _opened(Path(path)) as (container, stream):
        for block in _decode(container, stream, rate):
            if not np.isfinite(block).all():
                raise KikiteError(f"{path} holds NaN or infinite samples.")
            heard = True
            yield block
    if not heard:
        raise KikiteError(f"{path} is empty: it holds no audio.")


def write_wav(
    target: str | PathLike[str] | BinaryIO,
    samples: NDArray[np.float32] | Iterable[NDArray[np.float32]],
    rate: int = RATE,
) -> None:
    """Write mono PCM16, from one array or from blocks."""
    if isinstance(target, str | PathLike):
        try:
            with Path(target).open("wb") as file:
                write_wav(file, samples, rate)
        except OSError as error:
            raise KikiteError(f"Cannot write {target}: {error.strerror}.") from error
        return
    with wave.open(target, "wb") as wav:
        wav.setnchannels(1)
        wav.setsampwidth(2)
        wav.setframerate(rate)
        for block in [samples] if isinstance(samples, np.ndarray) else samples:
            wav.writeframes(as_int16(block).tobytes())


def as_int16(samples: NDArray[np.float32]) -> NDArray[np.int16]:
    """Samples past full scale are clipped."""
    return np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16)


@contextmanager
def _opened(path: Path) -> Iterator[tuple["InputContainer", "AudioStream"]]:
    import av

    try:
        # Given an open file, FFmpeg can't take its name for an address.
        with path.open("rb") as file:
            if not file.peek(1):
                raise KikiteError(f"{path} is empty.")
            options = {"format_whitelist": _FORMATS}
            with av.open(file, "r", options=options, metadata_errors="ignore") as container:
                streams = container.streams.audio
                if not streams or streams[0].codec_context is None or not streams[0].rate:
                    raise KikiteError(f"{path} holds no audio that can be decoded.")
                yield container, streams[0]
    except av.FFmpegError as error:
        raise KikiteError(
            f"Cannot decode {path}: it is damaged, or is not WAV, FLAC, MP3, Ogg or M4A audio."
        ) from error
    except OSError as error:
        raise KikiteError(f"Cannot read {path}: {error.strerror}.") from error


def _decode(
    container: "InputContainer", stream: "AudioStream", rate: int
) -> Iterator[NDArray[np.float32]]:
    """Blocks with a column for each channel."""
    import av

    # Joined recordings may change format midway, and a resampler takes only one.
    for _, frames in groupby(
        _frames(container, stream), lambda frame: (frame.rate, frame.layout.name, frame.format.name)
    ):
        # Packed, since PyAV can't give more than eight planes.
        resampler = av.AudioResampler("flt", rate=rate, frame_size=_BLOCK_S * rate)
        for frame in chain(frames, [None]):
            for block in resampler.resample(frame):
                yield np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1)


def _frames(container: "InputContainer", stream: "AudioStream") -> Iterator["AudioFrame"]:
    import av

    bad_packets = 0
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            bad_packets += 1
            if bad_packets > _MAX_BAD_PACKETS:
                raise
        else:
            bad_packets = 0
            yield from frames
