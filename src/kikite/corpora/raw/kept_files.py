"""The ELAN file in which a recording's transcript is kept, for people to correct.

Its header says what it was made from, and carries a seal that any edit breaks.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec

from kikite.corpora.raw.pairing import RawTalk
from kikite.corpora.readers.common import Unreadable, read_xml
from kikite.files.outputs import printable, replacing

if TYPE_CHECKING:
    from kikite.corpora.raw.speech_lines import SpeechLine

_ORIGIN, _SEAL = "kikite-origin", "kikite-seal"
_UNSEALED = "0" * 64
_SEALED = re.compile(f'(?<="{_SEAL}">)[0-9a-f]{{64}}'.encode())
#: A tier keeps its type when it or its speaker is renamed.
_SIDE_TYPES = ("first side", "second side")
_HEADER_BYTES = 16_384
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


@dataclass(frozen=True)
class Origin:
    #: The transcript's own name when it was made. A copy under another is someone's own file.
    stem: str
    talk: str
    #: Of the recording's bytes, and of how it sounds.
    digest: str
    outline: tuple[int, ...]
    asr: str
    #: Whether each voice can be heard in the other's channel.
    bleeds: bool


@dataclass(frozen=True)
class KeptFile:
    path: Path
    origin: Origin
    edited: bool
    #: By the name of each speaker and tier.
    sides: dict[str, int]
    #: The names of the tiers of speech.
    tiers: tuple[str, ...]


def read_kept(path: Path) -> KeptFile | None:
    """None if there is no such file, or it is not one that Kikite made under this name."""
    if path.suffix != ".eaf" or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            if _ORIGIN.encode() not in file.read(_HEADER_BYTES):
                return None
        root = read_xml(path)
        stored = root.findtext(f"HEADER/PROPERTY[@NAME='{_ORIGIN}']", "")
        origin = msgspec.json.decode(stored, type=Origin)
    except (OSError, Unreadable, msgspec.MsgspecError):
        return None  # Reading it as a transcript names the fault.
    if origin.stem != printable(path.stem):
        return None
    tiers = [t for t in root.iterfind("TIER") if t.get("LINGUISTIC_TYPE_REF") in _SIDE_TYPES]
    sides = {
        name: _SIDE_TYPES.index(tier.attrib["LINGUISTIC_TYPE_REF"])
        for tier in tiers
        for name in (tier.get("TIER_ID", ""), tier.get("PARTICIPANT", "").strip())
    }
    data = path.read_bytes()
    edited = not _SEALED.search(data) or data != _sealed(data)
    return KeptFile(path, origin, edited, sides, tuple(tier.get("TIER_ID", "") for tier in tiers))


def write_kept(path: Path, talk: RawTalk, origin: Origin, lines: Sequence["SpeechLine"]) -> None:
    """It replaces only a file that is still exactly as Kikite wrote it."""
    data = _sealed(tostring(_document(path, talk, origin, lines), "UTF-8", xml_declaration=True))
    earlier = read_kept(path)
    with replacing(path, overwrite=earlier is not None and not earlier.edited) as draft:
        draft.write_bytes(data)
        draft.chmod(private_as(talk))


def private_as(talk: RawTalk) -> int:
    """A mode that lets nobody read the words who can't hear them."""
    return 0o600 | talk.paths[0].stat().st_mode & talk.paths[-1].stat().st_mode & 0o064


def _sealed(data: bytes) -> bytes:
    digest = sha256(_SEALED.sub(_UNSEALED.encode(), data, count=1)).hexdigest()
    return _SEALED.sub(digest.encode(), data, count=1)


def _document(path: Path, talk: RawTalk, origin: Origin, lines: Sequence["SpeechLine"]) -> Element:
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="Kikite", DATE=date)
    root.attrib.update(FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    for media in talk.paths:
        # ELAN takes these for paths, and decodes no percent signs.
        relative = Path(os.path.relpath(media.resolve(), path.resolve().parent)).as_posix()
        SubElement(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=printable(f"file:///{media.resolve().as_posix().lstrip('/')}"),
            MIME_TYPE="audio/x-wav" if media.suffix.lower() == ".wav" else "audio/*",
            RELATIVE_MEDIA_URL=printable(f"./{relative}"),
        )
    properties = {
        _ORIGIN: msgspec.json.encode(origin).decode(),
        _SEAL: _UNSEALED,
        "lastUsedAnnotationId": str(len(lines)),
    }
    for name, value in properties.items():
        SubElement(header, "PROPERTY", NAME=name).text = value
    slots = SubElement(root, "TIME_ORDER")
    times = sorted(
        (t, n, end)
        for n, line in enumerate(lines, 1)
        for end, t in enumerate((line.start_ms, line.end_ms))
    )
    slot_ids = {}
    for count, (time, number, end) in enumerate(times, 1):
        slot_ids[number, end] = f"ts{count}"
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=f"ts{count}", TIME_VALUE=str(time))
    tiers = [
        SubElement(root, "TIER", LINGUISTIC_TYPE_REF=kind, PARTICIPANT=name, TIER_ID=f"speech {n}")
        for n, (kind, name) in enumerate(
            zip(_SIDE_TYPES, map(printable, talk.speakers), strict=True), 1
        )
    ]
    for number, line in enumerate(lines, 1):
        annotation = SubElement(
            SubElement(tiers[line.side], "ANNOTATION"),
            "ALIGNABLE_ANNOTATION",
            ANNOTATION_ID=f"a{number}",
            TIME_SLOT_REF1=slot_ids[number, 0],
            TIME_SLOT_REF2=slot_ids[number, 1],
        )
        SubElement(annotation, "ANNOTATION_VALUE").text = printable(line.text)
    for kind in _SIDE_TYPES:
        aligned = {"GRAPHIC_REFERENCES": "false", "TIME_ALIGNABLE": "true"}
        SubElement(root, "LINGUISTIC_TYPE", aligned, LINGUISTIC_TYPE_ID=kind)
    indent(root, "    ")
    return root
