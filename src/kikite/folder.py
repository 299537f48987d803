"""The model folder: a manifest, a card, and a subfolder for each network."""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import msgspec

from kikite.errors import KikiteError
from kikite.files.outputs import replacing

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

#: A folder gets the earliest format that holds all its parts. An older release then reads it if
#: it can run it whole, and refuses it if not.
WORDS_FORMAT, EARS_FORMAT, PACE_FORMAT = 1, 2, 3
BUNDLED = Path(__file__).parent / "bundled" / "model"
MANIFEST = "model.json"
CARD = "README.md"
_PACE_FILE = "pace.json"
_TITLES = {
    "encoder": "Timing and turn parts",
    "timing": "Timing part",
    "turn": "Turn part",
    "ears": "Ears",
    "intent": "Intent part",
    "pace": "Pace",
}

Kind = Literal["characters", "transformer", "ipu_lstm"]
Count = Annotated[int, msgspec.Meta(gt=0)]
Profiles = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
_Subfolder = Annotated[str, msgspec.Meta(pattern=r"^\w[\w-]*\Z")]
_Weight = Annotated[float, msgspec.Meta(gt=0)]
#: The label is the class with the largest probability × weight: aizuchi, response, none.
ClassWeights = tuple[_Weight, _Weight, _Weight]
#: By the name of a trait. See `policy.learnt_pace`.
PaceWeights = dict[str, Annotated[float, msgspec.Meta(ge=-100, le=100)]]

Stored = TypeVar("Stored", bound="DataclassInstance")


@dataclass(frozen=True)
class _Version:
    format: int


@dataclass(frozen=True)
class PartEntry:
    kind: Kind
    folder: _Subfolder


@dataclass(frozen=True)
class IntentEntry:
    folder: _Subfolder
    share: Annotated[float, msgspec.Meta(ge=0, le=1)]


@dataclass(frozen=True)
class Manifest(_Version):
    dictionary: str
    timing: PartEntry
    turn: PartEntry
    class_weights: ClassWeights
    intent: IntentEntry | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class ManifestWithEars(Manifest):
    ears: _Subfolder


@dataclass(frozen=True)
class ManifestWithPace(Manifest):
    ears: _Subfolder | None
    pace: _Subfolder


_MANIFESTS = {WORDS_FORMAT: Manifest, EARS_FORMAT: ManifestWithEars, PACE_FORMAT: ManifestWithPace}


@dataclass(frozen=True)
class StoredPace:
    profiles: dict[str, PaceWeights]
    #: The random ids of the calls that it learnt from, so that it isn't tested on them by mistake.
    calls: tuple[str, ...] = ()


def read_stored(schema: type[Stored], path: Path) -> Stored:
    """A JSON file of a model folder, checked against the dataclass `schema`."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=schema)
    except OSError as error:
        raise KikiteError(f"Can't read {path}: {error.strerror}.") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise KikiteError(f"{path} is damaged: {error}.") from error


def write_stored(stored: "DataclassInstance", path: Path) -> None:
    """It is read back, so that nothing is kept that would not load."""
    text = json.dumps(asdict(stored), ensure_ascii=False, indent=2, default=float)
    path.write_text(text + "\n", encoding="utf-8")
    read_stored(type(stored), path)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise KikiteError(f"{folder} is not a Kikite model folder: it has no {MANIFEST}.")
    version = read_stored(_Version, folder / MANIFEST).format
    if version not in _MANIFESTS:
        raise KikiteError(
            f"{folder} has model format {version}, and this Kikite reads formats "
            f"{WORDS_FORMAT} to {PACE_FORMAT}. Upgrade Kikite."
        )
    return read_stored(_MANIFESTS[version], folder / MANIFEST)


def read_pace(part: Path | None) -> StoredPace:
    return read_stored(StoredPace, part / _PACE_FILE) if part else StoredPace({})


def write_pace(part: Path, pace: StoredPace, card: str) -> None:
    part.mkdir()
    write_stored(pace, part / _PACE_FILE)
    (part / CARD).write_text(card, encoding="utf-8")


@dataclass(frozen=True)
class Part:
    """An exported network. Its folder holds a README.md that says what it was trained on."""

    kind: Kind
    folder: Path
    #: The acoustic part of the model that it came from, which goes wherever it goes.
    ears: Path | None = field(default=None, compare=False)
    #: Likewise its intent part; and the say that this has in P(shift), which is none in that of a
    #: newly trained network.
    intent: Path | None = field(default=None, compare=False)
    intent_share: float = field(default=0.0, compare=False)
    #: The pace that was learnt with this network's scores, and holds only while it decides turns.
    pace: Path | None = field(default=None, compare=False)


def read_parts(folder: Path = BUNDLED) -> tuple[Part, Part, ClassWeights]:
    """A model's timing part, turn part and class weights, to build another model from."""
    manifest = read_manifest(folder)
    names = (getattr(manifest, name, None) for name in ("ears", "pace"))
    ears, pace = (folder / name if name else None for name in names)
    entry = manifest.intent
    intent, share = (folder / entry.folder, entry.share) if entry else (None, 0.0)
    timing, turn = (
        Part(each.kind, folder / each.folder, ears, intent, share)
        for each in (manifest.timing, manifest.turn)
    )
    return timing, replace(turn, pace=pace), manifest.class_weights


def folder_digest(folder: Path) -> str:
    """The same for any copy of a model, whatever its cards say. Empty if it can't be read."""
    digest = hashlib.sha256()
    try:
        timing, turn, _ = read_parts(folder)
        parts = filter(None, {timing.folder, turn.folder, turn.ears, turn.intent, turn.pace})
        for path in sorted([folder / MANIFEST, *(file for p in parts for file in p.iterdir())]):
            if path.suffix in (".json", ".onnx", ".npz"):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    except (KikiteError, OSError):
        return ""
    return digest.hexdigest()


def refuse_existing(out: Path) -> None:
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise KikiteError(f"{out} already exists, and Kikite never overwrites a model.")


def write_model(out: Path, timing: Part, turn: Part, class_weights: ClassWeights) -> None:
    """Write a new model folder, whole or not at all. Its card joins the cards of its parts.

    It gets the pace of `turn`; and its ears and intent part, or else those of `timing`.
    """
    from importlib.metadata import version

    names = {timing: "encoder"} if timing == turn else {timing: "timing", turn: "turn"}
    manifest = Manifest(
        format=WORDS_FORMAT,
        dictionary=f"sudachidict-core {version('sudachidict-core')}",
        timing=PartEntry(kind=timing.kind, folder=names[timing]),
        turn=PartEntry(kind=turn.kind, folder=names[turn]),
        class_weights=class_weights,
    )
    sources = {name: part.folder for part, name in names.items()}
    if intent := turn.intent or timing.intent:
        sources["intent"] = intent
        manifest = replace(manifest, intent=IntentEntry("intent", turn.intent_share))
    if ears := turn.ears or timing.ears:
        sources["ears"] = ears
    if turn.pace:
        sources["pace"] = turn.pace
        common = vars(replace(manifest, format=PACE_FORMAT))
        manifest = ManifestWithPace(**common, ears="ears" if ears else None, pace="pace")
    elif ears:
        manifest = ManifestWithEars(**vars(replace(manifest, format=EARS_FORMAT)), ears="ears")
    card = "# Kikite model\n"
    refuse_existing(out)
    with replacing(out) as draft:
        for name, source in sources.items():
            shutil.copytree(source, draft / name, copy_function=shutil.copyfile)
            card += f"\n## {_TITLES[name]}\n\n" + (source / CARD).read_text(encoding="utf-8")
        (draft / CARD).write_text(card, encoding="utf-8")
        write_stored(manifest, draft / MANIFEST)
