"""Kikite beside Smart Turn and a silence timer: wait against cut-offs, and cost.

python -m benchmarks.turn_end CORPORA --cache FOLDER [--whisper NAME_OR_FOLDER] [--publish]
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks.turn_end import cost, podcast, report
from benchmarks.turn_end.comparison import compare
from benchmarks.turn_end.recordings import add_corpus_options, unseen_clips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_options(parser)
    arguments = parser.parse_args()
    print("Finding the pauses and their words", file=sys.stderr)
    talk = list(podcast.talk_pauses(arguments.corpora / podcast.FOLDER))
    comparison, recordings = compare(unseen_clips(arguments), talk, arguments.cache)
    print("Measuring costs", file=sys.stderr)
    costs = cost.measure(recordings)
    tables = report.tables(comparison, costs)
    print(*tables.values(), sep="\n\n")
    if arguments.publish:
        figures = {"version": 1, **asdict(comparison), "costs": [asdict(each) for each in costs]}
        rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 4))
        results = Path(__file__).with_name("results.json")
        results.write_text(json.dumps(rounded, ensure_ascii=False, indent=1) + "\n", "utf-8")
        report.fill(report.PAGE, tables)
        report.plot(comparison, report.PAGE.parent / "images" / "wait-against-cut-offs.png")


if __name__ == "__main__":
    main()
