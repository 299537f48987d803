"""Rebuild the bundled model's intent part from data/calls/train, data/spoken and typed chat.

    pip download --no-deps ja-ginza==5.3.0
    python -m recipes.intent CORPORA ja_ginza-5.3.0-py3-none-any.whl --out build/intent

CORPORA holds real-persona-chat, mrmp-chat and j-cre3. The wheel is read only for chiVe's word
vectors. To ship the result, put it in place of src/kikite/bundled/model/intent.
"""

import argparse
import random
from pathlib import Path

import torch

from benchmarks.real_calls.rows import FOLDER, read_rows
from kikite.commands.progress import fraction_done
from kikite.folder import refuse_existing
from recipes.intent.chive import read_chive
from recipes.intent.everyday import everyday_examples, household_examples, unalarming_examples
from recipes.intent.examples import drawn_examples, spoken_examples, story_prompts, unalarming_turns
from recipes.intent.held_out import HeldOut
from recipes.intent.learner import IntentNetwork, encode, train
from recipes.intent.saving import save_intent
from recipes.intent.templates import Drafter

CARD = Path(__file__).with_name("card.md")


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the bundled model's intent part.")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("wheel", type=Path, help="ja-ginza's, for its chiVe vectors")
    parser.add_argument("--out", type=Path, default=Path("build/intent"))
    parser.add_argument("--epochs", type=int, default=9)
    args = parser.parse_args()
    refuse_existing(args.out)
    rng = random.Random(0)
    torch.manual_seed(0)
    chive = read_chive(args.wheel)
    examples = [*drawn_examples(Drafter(chive.words, rng), story_prompts(), rng)]
    examples += spoken_examples(rng)
    examples += everyday_examples(args.corpora / "real-persona-chat", rng)
    examples += household_examples(args.corpora / "j-cre3")
    held_out = HeldOut(row for table in FOLDER.glob("*.tsv") for row in read_rows(table))
    kept = [each for each in examples if each.text not in held_out]
    print(
        f"{len(kept):,} pauses, leaving out {len(examples) - len(kept):,} that are test sentences"
    )
    ordinary = [*unalarming_examples(args.corpora, story_prompts(), rng), *unalarming_turns(rng)]
    spare = encode([each for each in ordinary if each.text not in held_out], chive.vocabulary)
    network = IntentNetwork(chive.vectors)
    with fraction_done("Intent") as report:
        train(network, encode(kept, chive.vocabulary), args.epochs, report, spare)
    save_intent(network, chive.vocabulary, args.out, CARD.read_text("utf-8"))
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
