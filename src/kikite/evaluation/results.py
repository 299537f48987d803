"""Models measured side by side on the same labelled turns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

from kikite.corpora.labelling.labelled_turns import Turn
from kikite.errors import KikiteError
from kikite.evaluation.bootstrap import Bootstrap, Estimate
from kikite.evaluation.metrics import Metrics, auc
from kikite.evaluation.scoring import Scored, score_points
from kikite.evaluation.tasks import QUESTIONS, Error, answer, answer_trivially, worst_errors
from kikite.evaluation.turn_ends import Tradeoff, model_tradeoff, timer_tradeoff
from kikite.evaluation.turn_replay import TurnReplay
from kikite.model import Model
from kikite.text import is_japanese

FORMAT_VERSION = 1
DEFAULT_LAG_S = 0.3
MAX_LAG_S = 5.0

_FEW_CONVERSATIONS = 10
_FEW_PAUSES = 200
#: Of the time that a model takes, where there is a replay.
_SCORING_SHARE = 0.15


@dataclass(frozen=True)
class ModelResult:
    """What the data has no labels or times for is None."""

    name: str
    profile: str
    summary: Mapping[str, Estimate]
    #: The summary less the first model's, on the same resamples. Empty for the first model.
    difference: Mapping[str, Estimate]
    timing: Metrics | None
    trp: Metrics | None
    shift: Metrics | None
    turn_ends: Tradeoff | None
    errors: Mapping[str, Sequence[Error]]
    #: Of each difference, by the paired bootstrap. None with only one conversation.
    p_values: Mapping[str, float | None]
    #: How many pauses the ears heard.
    heard_pauses: int = 0

    @property
    def answers(self) -> dict[str, Metrics]:
        answers = {"timing": self.timing, "trp": self.trp, "shift": self.shift}
        return {name: metrics for name, metrics in answers.items() if metrics}


@dataclass(frozen=True)
class Replayed:
    lag_s: float
    ends: int
    pauses: int
    silence_timer: Tradeoff


@dataclass(frozen=True)
class TrivialBaseline:
    """What it takes no model to score. Its wait is the silence timer's."""

    #: For each question, the class that it always gives.
    always: Mapping[str, str]
    summary: Mapping[str, Estimate]
    answers: Mapping[str, Metrics]


@dataclass(frozen=True)
class Results:
    conversations: int
    models: tuple[ModelResult, ...]
    replay: Replayed | None
    #: What limits the figures, and why any are missing.
    caveats: tuple[str, ...]
    baseline: TrivialBaseline


def evaluate(
    models: Mapping[str, Model],
    turns: Sequence[Turn],
    profile: str = "chat",
    lag_s: float = DEFAULT_LAG_S,
    error_count: int = 6,
    on_progress: Callable[[float], object] = lambda fraction: None,
) -> Results:
    """Measure each of `models`, which are keyed by the names to show.

    One that lacks `profile` runs as "chat". Words reach a listener `lag_s` after they end.
    """
    check_settings(models, profile, lag_s)
    if not any(q.truth(p) for turn in turns for p in turn.points for q in QUESTIONS.values()):
        raise KikiteError("There is nothing to measure: this data gives no labelled points.")
    rehearsal = TurnReplay(turns, lag_s)
    ends = int((rehearsal.length_s == inf).sum())
    pauses = len(rehearsal.length_s) - ends
    replayed = Replayed(lag_s, ends, pauses, timer_tradeoff(rehearsal)) if ends and pauses else None
    scoring_share = _SCORING_SHARE if replayed else 1.0
    results: list[ModelResult] = []
    count = len({turn.conversation for turn in turns})

    def report(start: float, share: float, fraction: float) -> None:
        on_progress((len(results) + start + share * fraction) / len(models))

    for name, model in models.items():
        own_profile = profile if profile in model.profiles else "chat"
        scored = score_points(model, turns, own_profile, partial(report, 0, scoring_share))
        answers = {key: answer(question, scored) for key, question in QUESTIONS.items()}
        tradeoff = None
        if replayed:
            replaying = partial(report, scoring_share, 1 - scoring_share)
            tradeoff = model_tradeoff(model, own_profile, scored, rehearsal, replaying)
        summary = dict(_summary(answers, tradeoff)) | dict(_ears_apart(scored))
        first = results[0].summary if results else {}
        difference = {key: summary[key] - figure for key, figure in first.items() if key in summary}
        p_values = {key: figure.p_value(count) for key, figure in difference.items()}
        errors = {key: worst_errors(each, scored, error_count) for key, each in QUESTIONS.items()}
        timing, trp, shift = answers.values()
        results.append(
            ModelResult(
                name,
                own_profile,
                summary,
                difference,
                timing,
                trp,
                shift,
                tradeoff,
                errors,
                p_values,
                sum(each.by_ear is not None for each in scored),
            )
        )
    caveats = (*_data_caveats(turns, count, replayed), *_model_caveats(models, turns, profile))
    caveats += (*_ear_caveats(models, results, turns), *_label_caveats(results[0]))
    return Results(count, tuple(results), replayed, caveats, _baseline(turns, replayed))


def _baseline(turns: Sequence[Turn], replayed: Replayed | None) -> TrivialBaseline:
    found = {key: own for key, each in QUESTIONS.items() if (own := answer_trivially(each, turns))}
    answers = {key: metrics for key, (_, metrics) in found.items()}
    summary = dict(_summary(answers, replayed.silence_timer if replayed else None))
    return TrivialBaseline({key: always for key, (always, _) in found.items()}, summary, answers)


def check_settings(models: Mapping[str, Model], profile: str, lag_s: float) -> None:
    if not models:
        raise KikiteError("There is no model to measure.")
    if not any(profile in model.profiles for model in models.values()):
        next(iter(models.values())).check_profile(profile)
    if not 0 <= lag_s <= MAX_LAG_S:
        raise KikiteError(f"The lag is in seconds, from 0 to {MAX_LAG_S:g}, but is {lag_s:g}.")


def _summary(
    answers: Mapping[str, Metrics | None], tradeoff: Tradeoff | None
) -> Iterator[tuple[str, Estimate]]:
    # The AUC of `none` against the rest is that of any response against none.
    for key, auc_name, auc_class in (
        ("timing", "response_auc", "none"),
        ("trp", "trp_auc", "trp"),
        ("shift", "shift_auc", "shift"),
    ):
        if (metrics := answers.get(key)) and (area := metrics.classes[auc_class].auc):
            yield f"{key}_macro_f1", metrics.macro_f1
            yield auc_name, area
    if tradeoff:
        yield "wait_ms", tradeoff.at_budget.wait_ms


def _ears_apart(scored: Sequence[Scored]) -> Iterator[tuple[str, Estimate]]:
    """At the pauses that the ears heard: what they tell alone, and what the words do."""
    for key in ("trp", "shift"):
        heard = [each for each in scored if each.by_ear and getattr(each.point, key) is not None]
        truth = [getattr(each.point, key) for each in heard]
        bootstrap = Bootstrap(each.turn.conversation for each in heard)
        for sense in ("by_ear", "by_words") if heard else ():
            scores = [getattr(getattr(each, sense), key) for each in heard]
            yield f"{key}_auc_{sense}", auc(truth, scores, bootstrap)


def _data_caveats(turns: Sequence[Turn], count: int, replayed: Replayed | None) -> Iterator[str]:
    if count == 1:
        yield "There are no intervals: they come from resampling conversations, and there is one."
    elif count < _FEW_CONVERSATIONS:
        yield f"With only {count} conversations to resample, the intervals are too narrow."
    if not is_japanese("".join(turn.text[:20] for turn in turns)):
        yield (
            "This data is not Japanese. The bundled model and the bunsetsu chunker know only "
            "Japanese, so measure a model that was trained on this language."
        )
    if not any(turn.ipus for turn in turns):
        yield "Nothing was replayed, since the data has no times for its pauses."
    elif not replayed:
        yield "Nothing was replayed: that needs both changes of speaker and pauses within turns."
    elif replayed.pauses < _FEW_PAUSES:
        yield f"The waits rest on few pauses ({replayed.pauses}), so one or two of them decide."


def _model_caveats(
    models: Mapping[str, Model], turns: Sequence[Turn], profile: str
) -> Iterator[str]:
    unheard = sum(not (turn.audio and turn.ipus) for turn in turns)
    for name, model in models.items():
        if profile not in model.profiles:
            yield f"{name} has no profile {profile}, so it ran as chat."
        if model.turn.audio_s and unheard:
            yield f"{name} also hears audio, but had none for {unheard:,} of {len(turns):,} turns."


def _ear_caveats(
    models: Mapping[str, Model], results: Sequence[ModelResult], turns: Sequence[Turn]
) -> Iterator[str]:
    labelled = (ipu.point for turn in turns for ipu in turn.ipus)
    pauses = sum(any(each.truth(point) for each in QUESTIONS.values()) for point in labelled)
    heard = max(result.heard_pauses for result in results)
    if not any(turn.audio for turn in turns):
        return
    yield from (
        f"{name} has no ears." for name, model in models.items() if heard and not model.ears
    )
    if heard < pauses and any(model.ears for model in models.values()):
        yield (
            f"The ears heard {heard:,} of {pauses:,} pauses. The rest go by the words: they have "
            "no sound, or the next speaker is heard so soon that it would give the answer away."
        )


def _label_caveats(result: ModelResult) -> Iterator[str]:
    for key, question in QUESTIONS.items():
        if not (metrics := result.answers.get(key)):
            yield f"{question.title}: not measured, since the data has no such labels."
        elif empty := [name for name, each in metrics.classes.items() if not each.support]:
            yield (
                f"{question.title}: no examples of {' or '.join(empty)}. Macro-F1 counts such a "
                "class only if the model predicts it."
            )
