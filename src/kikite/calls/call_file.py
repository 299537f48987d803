"""The `.kikite` format: a line that names it, then entries, each with its own checksums.

A file that ends in mid-entry was cut short, and is read up to there. Any other flaw is damage.
"""

import json
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

import msgspec

from kikite.calls import SUFFIX
from kikite.calls.entries import CallEnd, CallOpening, Entry, Step
from kikite.errors import KikiteError

VERSION = 1
FIRST_LINE = b"kikite call %d\n" % VERSION
MAX_ENTRY_BYTES = 8 << 20
#: The lengths of the JSON and of the samples, and the CRC-32 of both. A CRC-32 of these follows,
#: or a damaged length would pass for a file that was cut short.
_HEAD, _CHECK = struct.Struct("<III"), struct.Struct("<I")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class EmptyCall(KikiteError):
    """A crash just as a call begins leaves such a file."""


def pack(entry: Entry | Step, samples: bytes = b"") -> bytes:
    # A recogniser may cut its text in mid-character, and the listener takes that as it is.
    text = _ENCODER.encode(msgspec.to_builtins(entry)).encode(errors="surrogatepass")
    head = _HEAD.pack(len(text), len(samples), crc32(samples, crc32(text)))
    return b"".join((head, _CHECK.pack(crc32(head)), text, samples))


@dataclass(frozen=True, slots=True)
class CallFile:
    path: Path
    opening: CallOpening

    @classmethod
    def open(cls, path: Path) -> "CallFile":
        opening, _ = next(_entries(path), (None, b""))
        if opening is None:
            raise EmptyCall(f"{path} was cut short before its call began.")
        if not isinstance(opening, CallOpening):
            raise KikiteError(f"{path} is damaged: it has no opening.")
        return cls(path, opening)

    def steps(self) -> Iterator[tuple[Step | CallEnd, bytes]]:
        """Each step with its samples, read as it is needed. The last is always a `CallEnd`."""
        entries = _entries(self.path)
        next(entries, None)
        for entry, samples in entries:
            if isinstance(entry, CallOpening):
                raise KikiteError(f"{self.path} is damaged: it has a second opening.")
            yield entry, samples
            if isinstance(entry, CallEnd):
                return
        yield CallEnd("unfinished"), b""


def is_call(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and not path.is_dir()


def _entries(path: Path) -> Iterator[tuple[Entry, bytes]]:
    try:
        with path.open("rb") as file:
            if not (first_line := file.readline(32)):
                return
            _check_version(first_line, path)
            while True:
                place = file.tell()
                try:
                    entry = _next_entry(file)
                except (ValueError, RecursionError) as flaw:
                    # Other messages may quote speech.
                    why = flaw if isinstance(flaw, KikiteError) else "an entry is not in the format"
                    raise KikiteError(f"{path} is damaged at byte {place:,}: {why}.") from None
                if entry is None:
                    return
                yield entry
    except OSError as error:
        raise KikiteError(f"Cannot read {path}: {error.strerror}.") from error


def _check_version(line: bytes, path: Path) -> None:
    named = re.fullmatch(rb"kikite call (\d+)\n", line)
    if not named:
        raise KikiteError(f"{path} is not a call that Kikite recorded.")
    if int(named[1]) != VERSION:
        raise KikiteError(
            f"{path} has call format {int(named[1])}, and this Kikite reads format {VERSION}. "
            "Upgrade Kikite."
        )


def _next_entry(file: BinaryIO) -> tuple[Entry, bytes] | None:
    head, check = file.read(_HEAD.size), file.read(_CHECK.size)
    if len(head) < _HEAD.size or len(check) < _CHECK.size:
        return None
    if _CHECK.pack(crc32(head)) != check:
        raise KikiteError("a checksum is wrong")
    text_size, samples_size, checksum = _HEAD.unpack(head)
    if text_size + samples_size > MAX_ENTRY_BYTES:
        raise KikiteError(f"an entry is over the limit of {MAX_ENTRY_BYTES >> 20} MiB")
    body = file.read(text_size + samples_size)
    if len(body) < text_size + samples_size:
        return None
    if crc32(body) != checksum:
        raise KikiteError("a checksum is wrong")
    fields = _DECODER.decode(body[:text_size].decode(errors="surrogatepass"))
    try:
        entry = msgspec.convert(fields, Entry)
    except msgspec.ValidationError as error:
        raise ValueError from error
    if isinstance(entry, CallEnd) and file.read(1):
        raise KikiteError("there is more after its end")
    return entry, body[text_size:]


def _finite(number: str) -> float:
    if not isfinite(value := float(number)):
        raise KikiteError("a number is not finite")
    return value


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
