"""`kikite evaluate`: how well models do on labelled conversations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kikite.commands import data_options as data
from kikite.commands.call_inputs import find_calls, refuse_for_calls
from kikite.commands.model_option import BUNDLED_NAME, load_named
from kikite.errors import KikiteError, require_extra
from kikite.model import Model

if TYPE_CHECKING:
    from kikite.corpora import Conversation, Dataset, Turn

Split = Literal["test", "dev", "train", "all"]
_LAG_S = 0.3
_LEARNT = ("dev", "train")
_ADVICE = {
    "test": "If no model was trained on this data, --split all measures the whole of it.",
    "dev": "kikite train chooses its epoch and thresholds here, so the figures flatter its models.",
    "train": "kikite train learns from these, so the figures flatter its models.",
    "all": "The figures flatter any model that was trained on them.",
}


def evaluate(
    paths: data.Paths,
    model: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="MODEL",
            help="A model folder, a hub name, or 'bundled' (the default). Repeat to compare.",
        ),
    ] = None,
    split: Annotated[
        Split,
        typer.Option(
            case_sensitive=False,
            help="test is what kikite train left unseen; all is for data new to every model.",
        ),
    ] = "test",
    profile: Annotated[str, typer.Option(metavar="NAME", help="The kind of dialogue.")] = "chat",
    lag: Annotated[
        float, typer.Option(metavar="SECONDS", help="How late the replayed words arrive.")
    ] = _LAG_S,
    errors: Annotated[
        int, typer.Option(metavar="COUNT", min=0, help="Worst errors to show for each question.")
    ] = 6,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Also write them as one page.")
    ] = None,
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
    """Measure models on your conversations: accuracy, worst errors, and wait against cut-offs.

    On recorded calls (.kikite), it gives their waits, cut-offs, dead air and worst moments.
    """
    from kikite.commands.progress import fraction_done
    from kikite.evaluation import results as measuring
    from kikite.files.outputs import check_outputs, check_report
    from kikite.reporting.evaluation_report import report as lay_out
    from kikite.reporting.json_output import plain, to_json
    from kikite.reporting.page import write_page
    from kikite.reporting.terminal import print_document

    check_report(report)
    title, models = _title(paths), {name: load_named(name) for name in dict.fromkeys(model or ())}
    if calls := find_calls(paths):
        from kikite.commands.on_calls import evaluate_recorded

        refuse_for_calls(tier=tier, column=column, class_tier=class_tier, trp_tier=trp_tier)
        refuse_for_calls(listener=listener, speaker=speaker, agent=agent, splits=splits)
        refuse_for_calls(channels=channels, asr=asr, transcripts=transcripts)
        refuse_for_calls(profile=profile != "chat", lag=lag != _LAG_S, split=split in _LEARNT)
        evaluate_recorded(calls, title, models, errors, as_json, report, skip_broken)
        return
    models = models or {BUNDLED_NAME: load_named(BUNDLED_NAME)}
    measuring.check_settings(models, profile, lag)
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
        parts=(split,),
    )
    check_outputs(filter(None, [report]), filter(None, [splits, *_files(_members(dataset, "all"))]))
    turns, caveats = _unseen_turns(dataset, split, models, listener)
    with fraction_done("Evaluating") as on_progress:
        results = measuring.evaluate(models, turns, profile, lag, errors, on_progress)

    results = replace(results, caveats=(*caveats, *results.caveats))
    scope = _scope(dataset, split, results.conversations, profile)
    if as_json:
        about = {"format": measuring.FORMAT_VERSION, "split": split, "notes": dataset.notes}
        typer.echo(to_json(about | plain(results)))
    else:
        print_document(lay_out(results, title, [scope]))
    if report:
        notes = [note for note in dataset.notes if note not in dataset.caveats]
        write_page(lay_out(results, title, [scope, *notes]), report)
        data.show_notes([f"Wrote {report}.", *(_missing_chart() if results.replay else ())])


def _missing_chart() -> Iterator[str]:
    try:
        require_extra("train", "matplotlib")
    except KikiteError as error:
        yield f"It has no chart of cut-offs against wait. {error}"


def _title(paths: Sequence[Path]) -> str:
    title = f"Evaluation on {', '.join(path.absolute().name for path in paths[:3])}"
    return title + (f" and {len(paths) - 3} more" if len(paths) > 3 else "")


def _members(dataset: "Dataset", split: Split) -> Sequence["Conversation"]:
    train, dev, test = dataset.splits.train, dataset.splits.dev, dataset.splits.test
    return {"train": train, "dev": dev, "test": test, "all": train + dev + test}[split]


def _unseen_turns(
    dataset: "Dataset", split: Split, models: Mapping[str, Model], listener: str | None
) -> tuple[Sequence["Turn"], list[str]]:
    """The turns to measure, and what the user must know about models having seen them."""
    from kikite.corpora.splits import J_CRE3_METHOD
    from kikite.evaluation.leakage import bundled_corpora, knows_by_name, learnt_by

    turns, caveats = dataset.all.turns, []
    if not turns and split != "all":
        raise KikiteError(
            f"The {split} split is empty. If no model was trained on this data, add --split all."
        )
    held_out = split in ("dev", "test") and dataset.splits.method == J_CRE3_METHOD
    if not held_out and (names := " and ".join(bundled_corpora(_members(dataset, split)))):
        caveats.append(f"The bundled model, and any adapted from it, learnt from {names}.")
    if seen := learnt_by(models.values(), turns, _members(dataset, split), listener):
        unseen = [turn for turn in turns if turn.conversation not in seen]
        if split == "test" and unseen:
            turns = tuple(unseen)
            caveats.append(
                f"Conversations left out, as a model learnt from them: {len(seen)}. To get its "
                "whole test split, give the same data and options as to kikite train."
            )
        else:
            caveats.append(
                f"Not a fair test: a model learnt from {len(seen)} of these conversations."
            )
    caveats += (
        f"{name} holds an older record of what it learnt from, which knows a transcript only "
        "unchanged and under the same file name. Train it again to lift that limit."
        for name, model in models.items()
        if knows_by_name(model)
    )
    return turns, [*caveats, *dataset.caveats]


def _files(conversations: Sequence["Conversation"]) -> Iterator[Path | None]:
    for conversation in conversations:
        yield conversation.path
        yield from (source.path for source in conversation.audio.values())


def _scope(dataset: "Dataset", split: Split, conversations: int, profile: str) -> str:
    own, total = (
        sum(len(each.utterances) for each in _members(dataset, part)) for part in (split, "all")
    )
    return (
        f"Split: {split} ({own / total:.0%} of the utterances). Conversations: {conversations:,}. "
        f"Profile: {profile}. {_ADVICE[split]}"
    )
