"""`kikite train`: a model of one's own, from one's own conversations."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kikite.commands import data_options as data
from kikite.commands.call_inputs import find_calls, refuse_for_calls
from kikite.errors import KikiteError, require_extra
from kikite.files.outputs import check_writable
from kikite.folder import read_parts, refuse_existing
from kikite.listener_options import amount
from kikite.model import locate

if TYPE_CHECKING:
    from kikite.corpora import Dataset

Counts = dict[str, dict[str, dict[str, int]]]


def train(
    paths: data.Paths,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="The new model folder.")],
    base: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="MODEL",
            help="The model to adapt; else the bundled one, or the calls' own.",
        ),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start from random weights.")] = False,
    part: Annotated[
        Literal["timing", "turn", "pace"] | None,
        typer.Option(
            help="Train this part alone; pace is for recorded calls. If left out, each that the "
            "data has labels for."
        ),
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The kind of dialogue; a new name adds a profile. Else chat, or the calls' own.",
        ),
    ] = None,
    extra_wait: Annotated[
        float,
        typer.Option(
            min=0,
            max=3,
            metavar="SECONDS",
            help="For recorded calls: what the mean wait may grow by.",
        ),
    ] = 0.0,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Passes over the data; else 8, or 3 for calls.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    tier: data.Tiers = None,
    column: data.Columns = None,
    class_tier: data.ClassTiers = None,
    trp_tier: data.TrpTiers = None,
    listener: data.ListenerName = None,
    speaker: data.Speakers = None,
    agent: data.Agents = None,
    splits: data.SplitsFile = None,
    channels: data.Channels = None,
    skip_broken: data.SkipBroken = False,
    asr: data.Asr = None,
    transcripts: data.TranscriptsFolder = None,
) -> None:
    """Adapt a model to your conversations, or tune it on recorded calls (.kikite).

    If it is stopped while it learns from conversations, the same command resumes.
    """
    refuse_existing(out)
    check_writable(out)
    if calls := find_calls(paths):
        from kikite.commands.on_calls import train_on_recorded
        from kikite.training.tuning import TuningPlan

        refuse_for_calls(tier=tier, column=column, class_tier=class_tier, trp_tier=trp_tier)
        refuse_for_calls(listener=listener, speaker=speaker, agent=agent, splits=splits)
        refuse_for_calls(channels=channels, asr=asr, transcripts=transcripts, fresh=fresh)
        if part == "timing":
            raise KikiteError("Calls hold only Kikite's own responses, which teach it no timing.")
        extra_s = amount("--extra-wait", extra_wait)
        tuning = TuningPlan(profile, part == "pace", extra_s, epochs or TuningPlan.epochs, seed)
        train_on_recorded(calls, out, base, tuning, as_json, skip_broken)
        return
    if part == "pace" or extra_wait:
        raise KikiteError(
            "A pace is learnt from recorded calls (.kikite), and there are none here."
        )
    require_extra("train", "torch", "onnx")
    # Now, as reading recordings may take hours.
    _, base_turn, _ = read_parts(locate(base))
    dataset = data.load(
        paths,
        tier=tier,
        trp_tier=trp_tier,
        class_tier=class_tier,
        column=column,
        listener=listener,
        speaker=speaker,
        agent=agent,
        splits=splits,
        channels=channels,
        skip_broken=skip_broken,
        asr=asr,
        transcripts=transcripts,
        parts=("train", "dev"),
    )
    counts = {"train": dataset.train.counts(), "dev": dataset.dev.counts()}
    typer.echo(_counts_table(counts), err=as_json)

    from kikite.commands.progress import fraction_done
    from kikite.training.adapt import TrainingPlan, train_model, trainable_parts

    parts = tuple(each for each in trainable_parts(dataset.train.turns) if part in (None, each))
    if not parts:
        raise KikiteError(
            "The training data lacks the labels: the timing part needs listening responses, "
            "and the turn part needs both shifts and holds."
        )
    profile = TrainingPlan.profile if profile is None else profile
    plan = TrainingPlan(parts, base, fresh, profile, epochs or TrainingPlan.epochs, seed)
    card = _data_card(dataset, counts)
    with fraction_done("Training") as report:
        outcome = train_model(dataset.train.turns, dataset.dev.turns, out, plan, card, report)
    data.show_notes(outcome.notes)
    if "turn" in parts and base_turn.pace:
        data.show_notes(["The starting model's pace suited its own turn part, and is dropped."])

    if as_json:
        result = {"out": str(out), "parts": parts, "counts": counts} | asdict(outcome)
        typer.echo(json.dumps(result, ensure_ascii=False))
        return
    typer.echo(f"Dev loss went from {outcome.dev_loss_before:.3f} to {outcome.dev_loss:.3f}.")
    if ears := outcome.ears:
        typer.echo(
            f"The ears learnt from {ears.train_pauses:,} recorded pauses. Their dev loss went "
            f"from {ears.dev_loss_before:.3f} to {ears.dev_loss:.3f}."
        )
    for kept in {"timing", "turn"} - set(parts):
        typer.echo(f"The {kept} part was not trained; it is the {base or 'bundled'} model's.")
    typer.echo(f"Wrote {out}. To measure it, give --model and the same data options to evaluate.")


def _counts_table(counts: Counts) -> str:
    """Markdown, which also reads well in a terminal."""
    lines = [
        f"| {'Label':<16} | {'Train':>8} | {'Dev':>8} |",
        f"|{'-' * 18}|---------:|---------:|",
    ]
    for question, classes in counts["train"].items():
        for name, count in classes.items():
            in_dev = counts["dev"][question][name]
            lines.append(f"| {f'{question}: {name}':<16} | {count:>8,} | {in_dev:>8,} |")
    return "\n".join(lines)


def _data_card(dataset: "Dataset", counts: Counts) -> str:
    """Says nothing of who spoke or what they said, since models get shared."""
    return (
        f"Data: {len(dataset.splits.train)} conversations for training, and "
        f"{len(dataset.splits.dev)} for choosing the epoch and the thresholds.\n\n"
        f"{_counts_table(counts)}\n"
    )
