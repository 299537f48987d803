"""The silences of recorded calls as labelled turns, and the networks that learn from those."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from kikite.audio import RATE, files
from kikite.calls.outcomes import SilenceOutcome
from kikite.calls.planning import deciding
from kikite.corpora import AudioSource, Point, TimedIpu, Turn
from kikite.folder import CARD, read_parts, write_model
from kikite.model.ears import HEARD_INTO_PAUSE_S, open_ears
from kikite.scores import MAX_CHARS
from kikite.text import normalise

if TYPE_CHECKING:
    from kikite.training.adapt import TrainingPlan

#: Fewer ends, or fewer pauses, than this would teach a network only those.
LEAST_EXAMPLES = 100


def turns_of(call: str, outcomes: Iterable[SilenceOutcome], wav: Path) -> list[Turn]:
    """One for each silence. The sounds before them are written to `wav`, end to end."""
    turns, sounds, end = [], [], 0.0
    source = AudioSource(wav)
    for outcome in filter(_is_example, outcomes):
        silence, over = outcome.silence, not outcome.went_on
        text = normalise(outcome.said)[-MAX_CHARS:] if outcome.said_whole else ""
        # For this agent, a place where it may answer is one where the caller has finished.
        point = Point(len(text), trp=over, shift=over, stand_in=True)
        turn = Turn(call, "caller", text, silence.context[-MAX_CHARS:], (point,) if text else ())
        if silence.sound is not None:
            sounds.append(silence.sound)
            start, end = end, end + len(silence.sound) / RATE
            ipu = TimedIpu(start, end - HEARD_INTO_PAUSE_S, (), point)
            turn = replace(turn, ipus=(ipu,), audio=source)
        turns.append(turn)
    if sounds:
        files.write_wav(source.path, [*sounds, np.zeros(RATE, np.float32)])
    return turns


def _is_example(outcome: SilenceOutcome) -> bool:
    silence = outcome.silence
    # With words alone, the gap between two interim results is no pause.
    gap = not (silence.heard or outcome.take) and deciding(silence.plans[0]).for_words
    return bool(outcome.went_on and not gap) or (outcome.went_on is not None and outcome.ends_turn)


def teachable_parts(turns: Sequence[Turn], has_ears: bool) -> tuple[str, ...]:
    """Of "words" and "ears", those for which there are enough ends and pauses."""
    worded = [turn for turn in turns if turn.points]
    if _are_enough([turn.points[0] for turn in worded]):
        heard = has_ears and _are_enough([ipu.point for turn in worded for ipu in turn.ipus])
        return ("words", "ears") if heard else ("words",)
    return ("ears",) * (has_ears and _are_enough([i.point for turn in turns for i in turn.ipus]))


def _are_enough(points: Sequence[Point]) -> bool:
    ends = sum(bool(point.shift) for point in points)
    return min(ends, len(points) - ends) >= LEAST_EXAMPLES


def teach_words(
    splits: tuple[Sequence[Turn], Sequence[Turn]],
    out: Path,
    plan: "TrainingPlan",
    with_ears: bool,
    on_progress: Callable[[float], None],
) -> None:
    from kikite.training.adapt import train_model

    train, dev = (
        [turn if with_ears else replace(turn, audio=None) for turn in turns if turn.points]
        for turns in splits
    )
    card = (
        f"Data: {len(train):,} silences of recorded calls for training, and {len(dev):,} for "
        "choosing the epoch. Each is labelled by whether the caller went on.\n"
    )
    train_model(train, dev, out, plan, card, on_progress)


def teach_ears(
    splits: tuple[Sequence[Turn], Sequence[Turn]], out: Path, base: Path, profile: str
) -> None:
    """For calls without words, which can't show how the ears should be fused with them."""
    from kikite.training.adapt_ears import adapt_ears

    timing, turn, class_weights = read_parts(base)
    assert turn.ears
    with TemporaryDirectory(dir=out.parent) as scratch:
        part = Path(scratch) / "ears"
        if adapt_ears(turn.ears, part, splits, turn, profile, None):
            ears, fusion = open_ears(part), open_ears(turn.ears).settings.fusion
            ears = replace(ears, settings=replace(ears.settings, fusion=fusion))
            ears.save_beside_network(part, (part / CARD).read_text(encoding="utf-8"))
            turn = replace(turn, ears=part)
        write_model(out, timing, replace(turn, pace=None), class_weights)
