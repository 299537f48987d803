"""Plays seeded calls through the listener, and fails if it breaks a promise.

python -m benchmarks.calls [--calls 20000] [--first SEED] [--show SEED] [--trouble KIND]
"""

import argparse
import sys
from typing import get_args

import kikite
from benchmarks.calls.checker import Promise, broken, check
from benchmarks.calls.conditions import Trouble, draw_conditions
from benchmarks.calls.measures import measure
from benchmarks.calls.playing import RememberingModel, play
from benchmarks.calls.summary import Outcome, summarise, timeline
from kikite.reporting.terminal import print_document


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=700, help="how many calls to play")
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the first seed")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one call's timeline")
    parser.add_argument("--trouble", choices=get_args(Trouble), help="a recogniser's mishap")
    arguments = parser.parse_args()
    if arguments.calls < 1:
        parser.error("--calls must be at least 1")
    model = RememberingModel.of(kikite.load())
    if arguments.show is not None:
        record, listener = play(model, draw_conditions(arguments.show, arguments.trouble))
        breaches = check(record)
        print(timeline(record, breaches, listener.set_aside))
        return bool(broken(record))
    outcomes = []
    for seed in range(arguments.first, arguments.first + arguments.calls):
        record, _ = play(model, draw_conditions(seed, arguments.trouble))
        found = frozenset(breach.promise for breach in check(record))
        outcomes.append(Outcome(record.conditions, found, measure(record)))
    print_document(summarise(outcomes))
    return any(not outcome.broken.isdisjoint(get_args(Promise)) for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main())
