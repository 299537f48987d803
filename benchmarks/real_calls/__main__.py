"""Times tables of calls, or real talk, with words alone.

python -m benchmarks.real_calls [TABLE] [--faults] [--cost] [--hazumi FOLDER] [--false-alarms NUCC]
"""

import argparse
from pathlib import Path
from statistics import median

import kikite
from benchmarks.real_calls import hazumi, ordinary_talk
from benchmarks.real_calls.acting import Acted, act
from benchmarks.real_calls.rows import FOLDER, read_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, nargs="?", default=FOLDER / "test.tsv")
    parser.add_argument("--faults", action="store_true", help="list the rows that went wrong")
    parser.add_argument("--cost", action="store_true", help="time its decisions; needs Pipecat")
    parser.add_argument("--hazumi", type=Path, metavar="FOLDER", help="measure its ELAN files")
    parser.add_argument(
        "--false-alarms", type=Path, metavar="NUCC", help="count them in other talk"
    )
    parser.add_argument("--model", help="the bundled model if left out")
    args = parser.parse_args()
    model = kikite.load(args.model)
    if args.hazumi:
        breaks = [*hazumi.read_breaks(args.hazumi)]
        print(f"{len(breaks):,} breaks and ends")
        for name, figure in hazumi.measure(model, breaks).items():
            print(f"{name}: {figure:.3f}")
        return
    if args.false_alarms:
        _print_false_alarms(model, "NUCC", ordinary_talk.nucc_pauses(args.false_alarms))
        _print_false_alarms(model, "data/spoken", ordinary_talk.written_ends())
        return
    if args.cost:
        from benchmarks.real_calls.decision_cost import measure_cost

        costs = measure_cost(model, read_rows(args.table))
        for name, cost in costs.items():
            print(f"{name}: {cost:.3f} ms, 1/{costs['Smart Turn'] / cost:.0f}")
        return
    acted = [act(model, row) for row in read_rows(args.table)]
    print("| Kind | Right | Median wait | With surprise or a repeat |\n|---|---|---|---|")
    for kind in dict.fromkeys(each.row.kind for each in acted):
        print(_summary(kind, [each for each in acted if each.row.kind == kind]))
    print(_summary("all", acted))
    for each in acted:
        if args.faults and each.fault:
            print(f"{each.fault}: {each.row.caller} ({each.wait_s:.2f} s)", *each.said)


def _print_false_alarms(model: kikite.Model, corpus: str, pauses: list[hazumi.Break]) -> None:
    print(f"{corpus}: {len(pauses):,} pauses")
    turns = [hazumi.turn_after(model, pause) for pause in pauses]
    for name, figure in hazumi.false_alarms(turns).items():
        print(f"{name}: {figure:.1f}")


def _summary(kind: str, acted: list[Acted]) -> str:
    right, lively = sum(not each.fault for each in acted), sum(each.is_lively for each in acted)
    wait_s = median(each.wait_s for each in acted)
    return f"| {kind} | {right} of {len(acted)} | {wait_s:.2f} s | {lively} |"


if __name__ == "__main__":
    main()
