"""The results of an evaluation, laid out for reading."""

from collections.abc import Iterator, Mapping, Sequence

from kikite.evaluation.bootstrap import RESAMPLES, Estimate
from kikite.evaluation.cutoffs import BUDGET, MAX_PAUSE_S
from kikite.evaluation.results import ModelResult, Replayed, Results, TrivialBaseline
from kikite.evaluation.tasks import QUESTIONS, Error
from kikite.evaluation.turn_ends import Setting, Tradeoff
from kikite.reporting.document import Block, Cell, Chart, Document, Formatted, Heading, Line, Table

_SUMMARY_NAMES = {
    "timing_macro_f1": "Timing macro-F1",
    "response_auc": "Response AUC",
    "trp_macro_f1": "TRP macro-F1",
    "trp_auc": "TRP AUC",
    "shift_macro_f1": "Shift macro-F1",
    "shift_auc": "Shift AUC",
    "wait_ms": f"Wait at {BUDGET:.0%} cut-offs, ms",
    "trp_auc_by_ear": "TRP AUC, ears alone",
    "trp_auc_by_words": "TRP AUC, words alone",
    "shift_auc_by_ear": "Shift AUC, ears alone",
    "shift_auc_by_words": "Shift AUC, words alone",
}
_MEANINGS = {
    "timing": "At each end of a bunsetsu (a phrase) inside a turn: does the listener give an "
    "aizuchi (うん, はい), a fuller response (へえ, a repeat), or none? Decided by each model's "
    "own thresholds.",
    "trp": "At each pause: is it a transition relevance place (TRP), where the listener could "
    "take the turn? Decided at P(TRP) > 0.5.",
    "shift": "At each pause: does someone else take the turn (shift), or does the speaker go on "
    "(hold)? Decided at P(TRP) × P(take) > 0.5, where take is that the listener uses a TRP.",
}
_CLASS_TERMS = (
    "Precision: of the points decided as a class, the share that truly are. Recall: of those that "
    "truly are, the share found. F1: their harmonic mean."
)
_SUMMARY_TERMS = (
    "Macro-F1: the mean of the classes' F1, in which a rare class counts as much as a common one. "
    "AUC: how often a true point outscores a false one; 0.5 is chance. Response: a listening "
    "response of either kind. TRP: a transition relevance place, where the turn could pass. "
    "Shift: it does pass."
)
_WAIT_TERMS = (
    "Wait: the mean silence after a turn's end before the agent takes the turn. Cut-offs: the "
    "pauses within turns in which it wrongly does."
)
_EAR_TERMS = (
    "Ears alone, words alone: at the recorded pauses, before the two are joined. The other rows "
    "go by both there."
)
_P_TERMS = (
    "p: from a two-sided paired bootstrap test of no difference, not corrected for the number of "
    "rows. Under 0.05 is usually called significant."
)
_BASELINE = "trivial baseline"
_TABLED_BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.2)
_TIMER = "silence timer"


def report(results: Results, title: str, notes: Sequence[str] = ()) -> Document:
    """`notes` tell how the data was read, split and labelled."""
    blocks: list[Block] = [*notes, *results.caveats, _summary(results)]
    if results.replay:
        blocks += _turn_ends(results.models, results.replay)
    for key in results.models[0].answers:
        blocks += _question(key, results.models, results.baseline)
    return Document(title, blocks)


def _summary(results: Results) -> Table:
    first, *others = results.models
    rows: list[list[Cell]] = []
    for key, name in _SUMMARY_NAMES.items():
        if not any(key in model.summary for model in results.models):
            continue
        row: list[Cell] = [name, _figure(results.baseline.summary, key)]
        row += (_figure(model.summary, key) for model in results.models)
        for model in others:
            row += [_figure(model.difference, key), model.p_values.get(key)]
        rows.append(row)
    names = [model.name for model in results.models]
    differences = [title for model in others for title in (f"{model.name} − {first.name}", "p")]
    notes = [_SUMMARY_TERMS, _WAIT_TERMS if results.replay else "", _baseline_note(results)]
    if any(model.heard_pauses for model in results.models):
        notes.append(_EAR_TERMS)
    if results.conversations > 1:
        notes.append(
            f"In brackets: 95% intervals, from {RESAMPLES:,} resamples of the conversations."
        )
    notes.append(_P_TERMS if others else "")
    columns = ["Measure", _BASELINE.capitalize(), *names, *differences]
    return Table("Summary", columns, rows, note=" ".join(filter(None, notes)))


def _figure(figures: Mapping[str, Estimate], key: str) -> Cell:
    return Formatted(figures[key], ".0f" if key == "wait_ms" else ".3f") if key in figures else None


def _baseline_note(results: Results) -> str:
    always = ", ".join(results.baseline.always.values())
    timer = f", and waits as a {_TIMER} does" if results.replay else ""
    return f"The {_BASELINE} reads no words: it always answers {always}{timer}."


def _turn_ends(models: Sequence[ModelResult], replay: Replayed) -> Iterator[Block]:
    systems = [(model.name, model.turn_ends) for model in models if model.turn_ends]
    systems.append((_TIMER, replay.silence_timer))
    yield Heading("Cut-offs against wait")
    yield (
        f"Replayed through a listener, with words arriving {replay.lag_s:g} s late. Turn ends: "
        f"{replay.ends:,}. Pauses within turns, of 0.2 to {MAX_PAUSE_S:g} s: {replay.pauses:,}. "
        f"The {_TIMER} takes the turn after a fixed silence."
    )
    lines = [_line(name, tradeoff) for name, tradeoff in systems]
    title = "Wait against cut-offs: lower is better"
    yield Chart(title, "Pauses cut off, %", "Mean wait, ms", lines, marked_x=100 * BUDGET)
    waits = [{point.budget: point.wait_ms for point in each.curve} for _, each in systems]
    yield Table(
        "Mean wait after a turn's end, ms",
        ["Cut-offs allowed", *(name for name, _ in systems)],
        [[f"{budget:.0%}", *(each[budget] for each in waits)] for budget in _TABLED_BUDGETS],
        number_format=".0f",
        note="Each system gets the setting that does best on this same data.",
    )
    tuned = [_setting(name, each.at_budget) for name, each in systems]
    defaults = [_setting(name, each.default) for name, each in systems if each.default]
    yield Table(
        f"At {BUDGET:.0%} cut-offs, and at the default setting",
        ["System", "Setting", "Wait, ms", "Cut-offs"],
        tuned + defaults,
        number_format=".0f",
        note="Settings are arguments of Model.listener. A wait's interval allows for the choice of "
        "the setting. That of the cut-offs is for the setting shown.",
    )


def _line(name: str, tradeoff: Tradeoff) -> Line:
    cutoffs = [100 * point.cutoffs for point in tradeoff.curve]
    waits = [point.wait_ms for point in tradeoff.curve]
    return Line(name, cutoffs, waits, dashed=tradeoff.default is None)


def _setting(name: str, setting: Setting) -> list[Cell]:
    if setting.timeout_s is None:
        arguments = "default"
    elif setting.patience is None:
        arguments = f"{setting.timeout_s:g} s"
    else:
        arguments = f"patience={setting.patience:g}, timeout_s={setting.timeout_s:g}"
    return [name, arguments, setting.wait_ms, Formatted(setting.cutoffs, ".1%")]


def _question(
    key: str, models: Sequence[ModelResult], baseline: TrivialBaseline
) -> Iterator[Block]:
    question = QUESTIONS[key]
    yield Heading(question.title)
    yield _MEANINGS[key]
    systems = [(model.name, model.answers[key]) for model in models]
    systems.append((f"always {baseline.always[key]}", baseline.answers[key]))
    rows: list[list[Cell]] = []
    for name in question.classes:
        for system, metrics in systems:
            own = metrics.classes[name]
            rows.append([system, name, own.support, own.precision, own.recall, own.f1, own.auc])
    columns = ["Model", "Class", "Points", "Precision", "Recall", "F1", "AUC"]
    yield Table("By class", columns, rows, note=_CLASS_TERMS)
    for model in models:
        confusion = zip(question.classes, model.answers[key].confusion, strict=True)
        yield Table(
            f"Confusion: {model.name}",
            ["True ↓  Decided →", *question.classes],
            [[name, *row] for name, row in confusion],
        )
    for model in models:
        if errors := model.errors[key]:
            yield Table(
                f"Worst errors: {model.name}",
                ["Where", "True → decided", "P(true)", "Words"],
                [_error_row(error) for error in errors],
                note="▌ is the moment of decision. （） is what the listener said there, and 「」 "
                "the other party's last words. P(true) is what the model gave the true class.",
            )


def _error_row(error: Error) -> list[Cell]:
    place = f"{error.file}:{error.line}" if error.file and error.line else error.conversation
    where = f"{place} {error.speaker}".strip()
    if error.time is not None:
        minutes, tenths = divmod(round(10 * error.time), 600)
        where += f" {minutes}:{tenths / 10:04.1f}"
    # Deep into a turn, the other party's words explain little.
    context = f"「{error.context}」" if error.context and error.before[:1] != "…" else ""
    # A transcript may have the response in the speaker's own line.
    apart = [said for said in error.responses if not error.after[1:].startswith(said)]
    said = f"（{' '.join(apart)}）" if apart else ""
    words = f"{context}{error.before}▌{said}{error.after}"
    return [where, f"{error.truth} → {error.decided}", error.probability, words]
