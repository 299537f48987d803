"""Rebuild the bundled ears, and write them with the bundled word model.

    python -m recipes.ears CORPORA --voices FOLDER --out FOLDER

CORPORA holds common-voice-ja and common-voice-world. The voices are Kokoro's `.bin` files. A
stopped run resumes from `--work`; empty that folder after changing the recipe or its data.
"""

import argparse
import pickle
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import kikite
from kikite.commands.progress import fraction_done
from kikite.corpora.sources.common_voice import read_clips
from kikite.files.outputs import replacing
from kikite.folder import read_parts, refuse_existing, write_model
from kikite.model import BUILT_IN_PROFILES
from kikite.model.ears import NETWORK_FILE, Ears, EarSettings
from kikite.runtime import open_session
from recipes.bundled.written import written_files
from recipes.ears.calibration import FIRST_FUSION, calibrate, read_dev, synthetic_dev
from recipes.ears.distilling import distil
from recipes.ears.export import export_network
from recipes.ears.fine_tuning import Teacher, fine_tune
from recipes.ears.network import EarNetwork
from recipes.ears.readers import ReadPause, read_pauses
from recipes.ears.script import passages
from recipes.ears.shares import speakers_of
from recipes.ears.start import starting_encoder
from recipes.ears.synthesis import spoken
from recipes.ears.synthetic import synthetic_pauses

CARD = Path(__file__).with_name("card.md")
LICENCES = CARD.with_name("STARTING-LICENCES.md")
_DEV_PASSAGES = 100
_WHISPER = "openai/whisper-base"


def main() -> None:
    args = _arguments()
    refuse_existing(args.out)
    (args.work / "dev").mkdir(parents=True, exist_ok=True)
    dtype = getattr(torch, args.precision)
    # The intent part goes by the question, which the ears never hear.
    words = replace(kikite.load(), intent_share=0.0)
    japanese = args.corpora / "common-voice-ja"

    trained = speakers_of(japanese, "train")
    script = passages(written_files(dev=False))[: args.passages]
    sources = [
        [each.example for each in _read(japanese, args.work) if each.speaker in trained],
        [each.example for each in _read(args.corpora / "common-voice-world", args.work)],
        [
            each
            for _, each in synthetic_pauses(spoken(script, args.voices, args.work, dtype), words)
        ],
    ]
    print("Pauses to learn from:", *map(len, sources), flush=True)
    torch.manual_seed(0)
    teacher = Teacher(EarNetwork(starting_encoder()), dtype)
    with fraction_done("Training") as report:
        checkpoint = args.work / f"ears-{args.passages}-{args.steps}.pt"
        fine_tune(teacher, sources, args.steps, checkpoint, report)
    with fraction_done("Distilling") as report:
        checkpoint = checkpoint.with_stem(f"{checkpoint.stem}-{args.student_steps}")
        student = distil(teacher, sources, args.student_steps, checkpoint, report)

    script = passages(written_files(dev=True))[:_DEV_PASSAGES]
    said = synthetic_pauses(spoken(script, args.voices, args.work / "dev", dtype), words)
    clips = read_clips(japanese, args.work / "words.jsonl", _WHISPER, speakers_of(japanese, "dev"))
    dev = [*read_dev(clips), *synthetic_dev(said)]
    timing, turn, class_weights = read_parts()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        export_network(student.network, folder / NETWORK_FILE)
        head = torch.cat((student.head.weight.T, student.head.bias[None])).detach().numpy()
        settings = EarSettings(student.network.rows, BUILT_IN_PROFILES, class_weights, FIRST_FUSION)
        ears = calibrate(Ears(open_session(folder / NETWORK_FILE), settings, head), words, dev)
        ears.save_beside_network(folder, CARD.read_text(encoding="utf-8"))
        shutil.copy(LICENCES, folder)
        write_model(args.out, timing, replace(turn, ears=folder), class_weights)
    print(f"Wrote {args.out}")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Rebuild the bundled ears.")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--voices", type=Path, required=True, help="Kokoro's voice files")
    parser.add_argument("--out", type=Path, default=Path("build/model"))
    parser.add_argument("--work", type=Path, default=Path("build/ears"))
    parser.add_argument("--passages", type=int, default=600, help="a multiple of 100")
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--student-steps", type=int, default=1600)
    parser.add_argument(
        "--precision",
        choices=("bfloat16", "float32"),
        default="bfloat16",
        help="float32 is faster on a CPU without bfloat16 instructions",
    )
    args = parser.parse_args()
    if not any(args.voices.glob("j*.bin")):
        parser.error(f"{args.voices} holds none of Kokoro's Japanese voices.")
    return args


def _read(release: Path, work: Path) -> list[ReadPause]:
    path = work / f"{release.name}.pickle"
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(pickle.dumps(list(read_pauses(release))))
    return pickle.loads(path.read_bytes())


if __name__ == "__main__":
    main()
