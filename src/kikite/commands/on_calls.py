"""What `kikite evaluate` and `kikite train` do when they are given recorded calls."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import typer

from kikite.commands.data_options import show_notes
from kikite.commands.model_option import BUNDLED_NAME, load_named
from kikite.commands.progress import fraction_done, stages_done
from kikite.evaluation.call_results import CALLS_FORMAT_VERSION, evaluate_calls
from kikite.evaluation.call_shelf import CallShelf
from kikite.files.outputs import check_outputs, replacing
from kikite.model import Model, load
from kikite.reporting.call_report import call_report, comparison_table
from kikite.reporting.document import Block, Document
from kikite.reporting.json_output import plain, to_json
from kikite.reporting.page import write_page
from kikite.reporting.terminal import print_document
from kikite.training.tuning import TuningPlan, tune


def evaluate_recorded(
    calls: Sequence[Path],
    title: str,
    models: Mapping[str, Model],
    worst_count: int,
    as_json: bool,
    report: Path | None,
    skip_broken: bool,
) -> None:
    check_outputs(filter(None, [report]), calls)
    shelf = CallShelf(calls, next(iter(models.values()), None) or load(), skip_broken)
    with fraction_done("Replaying") as on_progress:
        results = evaluate_calls(shelf, models, worst_count, on_progress)
    if as_json:
        typer.echo(to_json({"format": CALLS_FORMAT_VERSION} | plain(results)))
    else:
        print_document(call_report(results, title))
    if report:
        with replacing(report) as draft:
            write_page(call_report(results, title), draft)
            # It quotes the callers.
            draft.chmod(0o600)
        show_notes([f"Wrote {report}."])


def train_on_recorded(
    calls: Sequence[Path],
    out: Path,
    base: str | None,
    plan: TuningPlan,
    as_json: bool,
    skip_broken: bool,
) -> None:
    named = load_named(base or BUNDLED_NAME)
    shelf = CallShelf(calls, named, skip_broken)
    model = named if base else shelf.latest_model()
    with stages_done() as progress:
        tuning = tune(shelf, model, out, plan, progress)
    show_notes(tuning.notes)
    start = base or model.identity.folder or BUNDLED_NAME
    verdict = (
        f"Wrote {out}: {start} with {tuning.chosen}, for the profile {tuning.profile}."
        if tuning.chosen
        else f"These calls don't support a gain. {tuning.why_not} Keep using the starting model "
        f"({start}): {out} is only a copy of it."
    )
    if as_json:
        recommended = str(out) if tuning.chosen else start
        typer.echo(to_json({"out": out, "from": start, "recommended": recommended} | plain(tuning)))
        show_notes([verdict])
        return
    blocks: list[Block] = []
    if tuning.held_out:
        blocks.append(comparison_table("On held-out calls", "starting model", tuning.held_out))
    title = (
        f"Calls: {tuning.calls:,}. Turns: {tuning.turns:,}. Pauses within turns: {tuning.pauses:,}."
    )
    print_document(Document(title, [*blocks, verdict]))
