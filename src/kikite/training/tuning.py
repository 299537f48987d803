"""From recorded calls to a model folder, if held-out calls show that it is better."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from kikite.calls.outcomes import outcomes_of
from kikite.corpora import Turn
from kikite.errors import KikiteError, require_extra
from kikite.evaluation.bootstrap import Floats
from kikite.evaluation.call_results import CallCaveats
from kikite.evaluation.call_shelf import CallShelf
from kikite.evaluation.call_waits import SeenSilence, WaitComparison, WaitTable, seen_silences
from kikite.files.outputs import replacing
from kikite.folder import (
    StoredPace,
    read_pace,
    read_parts,
    refuse_existing,
    write_model,
    write_pace,
)
from kikite.model import Model, load
from kikite.training import call_turns
from kikite.training.pace_fitting import fit_pace

#: With fewer calls, no difference could be told from chance.
_LEAST_CALLS, _LEAST_CUT_OFFS = 6, 10
_PACE_FOLDS, _NETWORK_FOLDS = 10, 3
#: One call in this many chooses a network's epoch.
_DEV_EVERY = 5
_SIGNIFICANT = 0.05
#: New networks must leave no more than this share of the cut-offs that a pace alone leaves.
_WORTH_NETWORKS = 0.9
_EXAMPLE_EXTRA_S = 0.3

Stages = Callable[[str, float], None]


@dataclass(frozen=True)
class TuningPlan:
    #: None: the one that most of the calls' silences were under.
    profile: str | None = None
    pace_alone: bool = False
    #: How much longer the mean wait may become.
    extra_wait_s: float = 0.0
    #: Few, as a network is trained once for each fold.
    epochs: int = 3
    seed: int = 0


@dataclass(frozen=True)
class Tuning:
    profile: str
    calls: int
    turns: int
    pauses: int
    #: What was tried, against the starting model. Each call is judged by a fit that never saw it.
    held_out: dict[str, WaitComparison]
    #: The one that was written. None if none is better, and the folder is the starting model.
    chosen: str | None
    #: Why none was chosen.
    why_not: str
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Candidate:
    weights: dict[str, float]
    comparison: WaitComparison
    #: Of "words" and "ears".
    networks: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " + ".join(("pace", *self.networks))

    def gains(self, extra_wait_s: float) -> bool:
        compared = self.comparison
        fewer = compared.after.cut_offs < compared.before.cut_offs
        affordable = round(compared.more_wait_ms.value or 0.0) <= 1000 * extra_wait_s
        return fewer and affordable and (compared.p_value or 1.0) < _SIGNIFICANT


def tune(shelf: CallShelf, base: Model, out: Path, plan: TuningPlan, progress: Stages) -> Tuning:
    """Write `out`: the best that the calls support, which may be `base` unchanged."""
    refuse_existing(out)
    # The scratch holds speech. Beside a draft it is private, and is cleared away after a kill.
    with replacing(out) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
        return _Tuner(shelf, base, plan, Path(scratch), progress).write(draft)


class _Tuner:
    def __init__(
        self, shelf: CallShelf, base: Model, plan: TuningPlan, scratch: Path, progress: Stages
    ) -> None:
        self._shelf, self._base, self._plan = shelf, base, plan
        self._scratch, self._progress = scratch, progress
        self._notes: list[str] = []
        silences, turns = self._read_calls()
        profiles = Counter(each.profile for each in silences).most_common(1)
        self._profile = plan.profile or (profiles[0][0] if profiles else "chat")
        base.check_profile(self._profile)
        self._silences = [each for each in silences if each.profile == self._profile]
        self._turns = turns.get(self._profile, [])
        if others := len(silences) - len(self._silences):
            self._notes.append(
                f"Silences left out, as they were under another profile: {others:,}."
            )
        # By id and not by name, so that the order is random and a renamed call changes nothing.
        self._calls = sorted({each.call for each in self._silences})
        Random(plan.seed).shuffle(self._calls)
        self._table = WaitTable(self._silences)

    def write(self, out: Path) -> Tuning:
        why_not = self._too_little()
        tried = [] if why_not else list(self._candidates())
        chosen = None
        for candidate in (each for each in tried if each.gains(self._plan.extra_wait_s)):
            left = candidate.comparison.after.cut_offs
            if chosen is None or left < _WORTH_NETWORKS * chosen.comparison.after.cut_offs:
                chosen = candidate
        if chosen:
            self._write_candidate(chosen, out)
        else:
            write_model(out, *read_parts(self._base.folder))
            why_not = why_not or "On held-out calls, nothing clearly cut callers off less often."
        turns = int(self._table.ends.sum())
        return Tuning(
            self._profile,
            len(self._calls),
            turns,
            len(self._silences) - turns,
            {each.name: each.comparison for each in tried},
            chosen.name if chosen else None,
            why_not,
            tuple(self._notes),
        )

    def _read_calls(self) -> tuple[list[SeenSilence], dict[str, list[Turn]]]:
        silences: list[SeenSilence] = []
        turns: dict[str, list[Turn]] = {}
        caveats, for_networks, others = CallCaveats(), not self._plan.pace_alone, 0
        for call in self._shelf.replay_all(
            [self._base], lambda done: self._progress("Replaying", done), for_networks
        ):
            opening, outcomes = call.call.opening, outcomes_of(call)
            caveats.note(call)
            others += opening.model.digest != self._base.identity.digest
            silences += seen_silences(opening.id, outcomes, judge=1)
            profiles = {each.silence.profile for each in outcomes if for_networks}
            for number, profile in enumerate(profiles):
                own = (each for each in outcomes if each.silence.profile == profile)
                wav = self._scratch / f"{opening.id}-{number}.wav"
                turns.setdefault(profile, []).extend(call_turns.turns_of(opening.id, own, wav))
        self._notes += [*self._shelf.skipped, *caveats.lines()]
        if others:
            self._notes.append(f"Calls that another model than the starting one took: {others:,}.")
        return silences, turns

    def _too_little(self) -> str:
        calls = len(set(compress(self._table.calls, self._table.ends)))
        if calls < _LEAST_CALLS:
            return (
                f"It takes {_LEAST_CALLS} calls with turns to judge a gain, and there are {calls}."
            )
        cut_offs = int(self._table.cut(self._table.take_times()).sum())
        if cut_offs < _LEAST_CUT_OFFS:
            return (
                f"There are only {cut_offs} cut-offs to learn from, and it takes {_LEAST_CUT_OFFS}."
            )
        return ""

    def _candidates(self) -> Iterator[_Candidate]:
        before = self._table.take_times()
        extra_s = self._plan.extra_wait_s
        yield self._fitted(self._table, before, extra_s)
        if not extra_s:
            left = self._fitted(self._table, before, _EXAMPLE_EXTRA_S).comparison.after.cut_offs
            self._notes.append(
                f"With --extra-wait {_EXAMPLE_EXTRA_S}, a pace would leave {left:,} of the "
                f"{self._table.cut(before).sum():,} cut-offs."
            )
        if self._plan.pace_alone:
            return
        try:
            networks = self._teachable()
            table = self._held_out_table(networks)
        except KikiteError as why:
            self._notes.append(f"The words and the ears were not trained. {why}")
        else:
            yield replace(self._fitted(table, before, extra_s), networks=networks)

    def _fitted(self, table: WaitTable, before: Floats, extra_s: float) -> _Candidate:
        order = {call: number for number, call in enumerate(self._calls)}
        folds = np.array([order[call] % _PACE_FOLDS for call in table.calls])
        start = self._base.paces.get(self._profile, {})
        pace = fit_pace(table, before, folds, start, extra_s)
        return _Candidate(pace.weights, table.compare(before, pace.held_out))

    def _teachable(self) -> tuple[str, ...]:
        networks = call_turns.teachable_parts(self._turns, self._base.has_ears)
        if not networks:
            raise KikiteError(f"They need {call_turns.LEAST_EXAMPLES} ends and as many pauses.")
        require_extra("train", "torch", "onnx")
        return networks

    def _held_out_table(self, networks: tuple[str, ...]) -> WaitTable:
        """A pace that was fitted to a network's own training calls would trust it too much."""
        judged: dict[str, list[SeenSilence]] = {}
        for fold in range(_NETWORK_FOLDS):
            stage = f"fold {fold + 1} of {_NETWORK_FOLDS}"
            held_out = self._calls[fold::_NETWORK_FOLDS]
            learnt = [call for n, call in enumerate(self._calls) if n % _NETWORK_FOLDS != fold]
            folder = self._teach(networks, learnt, f"Training {stage}")
            model = load(folder)
            for done, call in enumerate(held_out, 1):
                outcomes = outcomes_of(self._shelf.replay(call, [model]))
                judged[call] = list(seen_silences(call, outcomes, judge=1))
                self._progress(f"Judging {stage}", done / len(held_out))
            shutil.rmtree(folder)
        silences = (each for call in self._shelf.calls for each in judged.get(call, ()))
        return WaitTable([each for each in silences if each.profile == self._profile], self._table)

    def _teach(self, networks: tuple[str, ...], calls: Sequence[str], stage: str) -> Path:
        from kikite.training.adapt import TrainingPlan

        out, dev = self._scratch / "networks", set(calls[::_DEV_EVERY])
        train, held = (
            [t for t in self._turns if t.conversation in s] for s in ({*calls} - dev, dev)
        )
        if "words" in networks:
            base, epochs, seed = str(self._base.folder), self._plan.epochs, self._plan.seed
            plan = TrainingPlan(("turn",), base, False, self._profile, epochs, seed)
            progress = partial(self._progress, stage)
            call_turns.teach_words((train, held), out, plan, "ears" in networks, progress)
        else:
            call_turns.teach_ears((train, held), out, self._base.folder, self._profile)
        return out

    def _write_candidate(self, chosen: _Candidate, out: Path) -> None:
        earlier = read_pace(read_parts(self._base.folder)[1].pace)
        source, kept = self._base.folder, earlier.profiles
        if chosen.networks:
            source, kept = self._teach(chosen.networks, self._calls, "Training on all"), {}
            if earlier.profiles.keys() - {self._profile}:
                self._notes.append(
                    "The paces of other profiles suited the old networks, and are dropped."
                )
        compared = chosen.comparison
        card = (
            f"The waits of the profile `{self._profile}`, fitted to {len(self._silences):,} "
            f"silences of {len(self._calls):,} recorded calls. Held out, they cut off "
            f"{compared.after.cut_offs:,} pauses where the starting model cut off "
            f"{compared.before.cut_offs:,}, and changed the mean wait by "
            f"{compared.more_wait_ms.value:+.0f} ms.\n"
        )
        calls = tuple(sorted({*earlier.calls, *self._calls}))
        part = self._scratch / "pace"
        write_pace(part, StoredPace(kept | {self._profile: chosen.weights}, calls), card)
        timing, turn, class_weights = read_parts(source)
        write_model(out, timing, replace(turn, pace=part), class_weights)
