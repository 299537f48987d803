"""From labelled turns to a model folder."""

import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import torch

from kikite.corpora.labelling.labelled_turns import Turn
from kikite.errors import KikiteError
from kikite.evaluation.leakage import record_learnt
from kikite.evaluation.thresholds import best_class_weights
from kikite.folder import CARD, ClassWeights, Part, read_parts, refuse_existing, write_model
from kikite.model import BUILT_IN_PROFILES, locate
from kikite.model.network import open_network
from kikite.model.networks.characters import CharacterSettings
from kikite.scores import LABELS, Query
from kikite.training.adapt_ears import EarOutcome, adapt_ears
from kikite.training.encoder import Encoder
from kikite.training.fingerprint import fingerprint
from kikite.training.fit import Objective, Schedule, fit
from kikite.training.onnx_files import export_encoder, import_encoder
from kikite.training.windows import Window, turn_windows

PartName = Literal["timing", "turn"]

_STEPS_AN_EPOCH = 150
_BATCH_CHARS = (256, 4096)
#: In train and in dev. The ears hold every pause in memory, and a linear head needs no more.
_MAX_EAR_PAUSES = (12_000, 4_000)


@dataclass(frozen=True)
class TrainingPlan:
    """What to train. A part that isn't trained is copied from `base` (None: the bundled model)."""

    parts: tuple[PartName, ...]
    base: str | None = None
    fresh: bool = False
    profile: str = "chat"
    epochs: int = 8
    seed: int = 0


@dataclass(frozen=True)
class Outcome:
    dev_loss_before: float
    dev_loss: float
    class_weights: ClassWeights
    #: What the user should know about the run.
    notes: tuple[str, ...] = ()
    #: None where the ears were not adapted; a note says why.
    ears: EarOutcome | None = None


def trainable_parts(turns: Sequence[Turn]) -> tuple[PartName, ...]:
    """The parts for which `turns` hold examples of more than one class."""
    points = [point for turn in turns for point in turn.points]
    labels: dict[PartName, set[object]] = {
        "timing": {point.timing for point in points},
        "turn": {point.shift for point in points},
    }
    return tuple(part for part, seen in labels.items() if len(seen - {None}) > 1)


def train_model(
    train: Sequence[Turn],
    dev: Sequence[Turn],
    out: Path,
    plan: TrainingPlan,
    data_card: str = "",
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Outcome:
    """Train, choose thresholds on `dev`, and write `out`. The same call resumes a stopped run."""
    refuse_existing(out)
    if not plan.profile.strip():
        raise KikiteError("The profile needs a name.")
    timing, turn, class_weights = read_parts(locate(plan.base))
    start = None if plan.fresh else timing if "timing" in plan.parts else turn
    torch.manual_seed(plan.seed)
    encoder = (
        import_encoder(start) if start else Encoder(CharacterSettings(profiles=BUILT_IN_PROFILES))
    )
    encoder.add_profile(plan.profile)
    train_windows, dev_windows = (
        turn_windows(turns, encoder.settings, plan.profile) for turns in (train, dev)
    )
    if not train_windows or not dev_windows:
        raise KikiteError(
            "The train or the dev split has no labelled speech. Give more data, or other --splits."
        )

    work = out.absolute().with_name(f".{out.absolute().name}.training")
    work.mkdir(parents=True, exist_ok=True)
    checkpoint = work / f"{_fingerprint(plan, encoder, train_windows + dev_windows)}.pt"
    notes = ["Resumed a run that was stopped."] if checkpoint.exists() else []
    schedule = _schedule(plan, train_windows)
    losses = fit(Objective(encoder), train_windows, dev_windows, schedule, checkpoint, on_progress)
    if losses[0] < min(losses[1:]):
        notes.append("No epoch lowered the dev loss, so the weights are the starting ones.")

    with TemporaryDirectory(dir=work) as scratch:
        trained = export_encoder(encoder, Path(scratch) / "part", _card(plan, start, data_card))
        record_learnt(trained.folder, train, start.folder if start else None)
        ears = turn.ears
        if "turn" in plan.parts:
            turn = replace(trained, intent=turn.intent)
        responding = dev if "timing" in trainable_parts(dev) else train
        if "timing" in plan.parts:
            timing, class_weights = trained, choose_class_weights(trained, responding)
        heard, adapted = None, Path(scratch) / "ears"
        if why_not := _why_ears_stay(ears, plan, train):
            notes.append(why_not)
        elif ears:
            thresholds = class_weights if "timing" in plan.parts else None
            examples = _thinned(train, _MAX_EAR_PAUSES[0]), _thinned(dev, _MAX_EAR_PAUSES[1])
            heard = adapt_ears(ears, adapted, examples, turn, plan.profile, thresholds)
            notes += _ear_notes(heard)
        if "timing" in plan.parts and responding is not dev:
            notes.append("Dev has no listening responses, so thresholds were chosen on train.")
        write_model(out, timing, replace(turn, ears=adapted if heard else ears), class_weights)
    shutil.rmtree(work)
    return Outcome(losses[0], min(losses), class_weights, tuple(notes), heard)


def _thinned(turns: Sequence[Turn], most_pauses: int) -> list[Turn]:
    """Recorded turns, drawn from all conversations, with about `most_pauses` at most."""
    recorded = [turn for turn in turns if turn.audio]
    share = most_pauses / max(1, sum(len(turn.ipus) for turn in recorded))
    rng = random.Random(0)
    return [turn for turn in recorded if rng.random() < share]


def _why_ears_stay(ears: Path | None, plan: TrainingPlan, train: Sequence[Turn]) -> str:
    if not any(turn.audio for turn in train):
        return "The conversations have no audio, so the ears were not adapted." if ears else ""
    if not ears:
        return "The starting model has no ears, so the audio was not used."
    if "turn" not in plan.parts:
        return "The ears are adapted with the turn part, so the audio was not used."
    return ""


def _ear_notes(heard: EarOutcome | None) -> list[str]:
    if heard is None:
        return ["Train or dev has no timed pause in its audio, so the ears were not adapted."]
    if heard.dev_loss == heard.dev_loss_before:
        return ["No fit lowered the ears' dev loss, so only their fusion with the words changed."]
    return []


def choose_class_weights(timing: Part, dev: Sequence[Turn]) -> ClassWeights:
    """The thresholds that give an exported timing part its best macro-F1 on `dev`."""
    points = [(turn, point) for turn in dev for point in turn.points if point.timing]
    queries = [Query(turn.heard(point), turn.context) for turn, point in points]
    predicted = open_network(timing.kind, timing.folder).predict(queries)
    return best_class_weights(predicted[:, :3], [LABELS.index(p.timing) for _, p in points])


def _schedule(plan: TrainingPlan, windows: Sequence[Window]) -> Schedule:
    # Small corpora get small batches, so that they too get enough steps.
    chars = sum(len(window.characters) for window in windows) // _STEPS_AN_EPOCH
    batch_chars = min(max(chars, _BATCH_CHARS[0]), _BATCH_CHARS[1])
    rate, embedding_share = (4e-3, 1.0) if plan.fresh else (1.5e-3, 0.3)
    rate *= (batch_chars / _BATCH_CHARS[1]) ** 0.5
    return Schedule(plan.epochs, rate, batch_chars, embedding_share, plan.seed)


def _fingerprint(plan: TrainingPlan, encoder: Encoder, windows: Sequence[Window]) -> str:
    """A checkpoint may only resume the very run that wrote it."""
    start = repr(replace(plan, base=None)), encoder.head.weight.detach().numpy().tobytes()
    data = (window.characters.encode() + window.targets.tobytes() for window in windows)
    return fingerprint(chain(start, data))


def _card(plan: TrainingPlan, start: Part | None, data_card: str) -> str:
    origin = "adapted from the network described below" if start else "trained from scratch"
    card = (
        f"Kikite's compact encoder, {origin}: {plan.epochs} epochs, seed {plan.seed}, "
        f"profile `{plan.profile}`. The terms of its training data apply to it.\n\n{data_card}\n"
    )
    if start:
        card += "\n### Adapted from\n\n" + (start.folder / CARD).read_text(encoding="utf-8")
    return card
