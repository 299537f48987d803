import numpy as np
import torch
from transformers import WhisperConfig
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from recipes.ears.augmentation import UNKNOWN_PHONEME, Augmenter
from recipes.ears.distilling import Student, distil
from recipes.ears.examples import EarExample, targets_of
from recipes.ears.fine_tuning import Teacher
from recipes.ears.network import ROWS, EarNetwork
from recipes.ears.script import passages
from recipes.ears.shares import speakers_of


def test_no_speaker_both_trains_and_tests(tmp_path):
    rows = [f"s{speaker}\tclip.mp3\t文" for speaker in range(9) for _ in range(speaker + 1)]
    (tmp_path / "validated.tsv").write_text(
        "\n".join(["client_id\tpath\tsentence", *rows]), "utf-8"
    )
    train, dev, test = (speakers_of(tmp_path, share) for share in ("train", "dev", "test"))
    assert (train, dev, test) == ({"s8", "s6", "s2"}, {"s4", "s0"}, {"s7", "s5", "s3", "s1"})


def test_a_phrase_knows_its_mark_its_turn_and_the_turn_before(tmp_path):
    (tmp_path / "talk.txt").write_text("# chat\nA:元気？\nB:えー、（うん）元気です。\n", "utf-8")
    ((question, filler, answer),) = passages([tmp_path / "talk.txt"])
    assert [each.mark for each in (question, filler, answer)] == ["？", "、", "。"]
    assert (answer.text, answer.turn_so_far, answer.context) == ("元気です", "えー元気です", "元気")
    assert filler.starts_turn and not answer.starts_turn


def test_phonemes_stay_with_their_sound_however_it_is_stretched():
    phonemes = np.repeat(np.array([0, 1, 0], np.int8), (270, 30, 36))
    samples = np.repeat(phonemes, 160) * np.sin(np.arange(336 * 160) / 3)
    example = EarExample(samples.astype(np.float16), targets_of(), phonemes)
    augment = Augmenter([example], 200)
    for seed in range(12):
        power, named = augment(example, np.random.default_rng(seed))
        assert set(named) <= {0, 1, UNKNOWN_PHONEME}
        assert power[named == 1].mean() > 5 * power[named != 1].mean()


def test_the_clean_and_the_degraded_copy_keep_in_step():
    loud = np.repeat([0, 1, 0], (270, 30, 36))
    samples = np.repeat(loud, 160) * np.sin(np.arange(336 * 160) / 3)
    example = EarExample(samples.astype(np.float16), targets_of())
    augment = Augmenter([example], 200)
    for seed in range(12):
        clean, degraded = (
            each.sum(1) for each in augment.pair(example, np.random.default_rng(seed))
        )
        sounding = clean > clean.max() / 2
        assert degraded[sounding].mean() > 5 * degraded[~sounding].mean()
        assert not np.allclose(clean, degraded)


def test_a_student_takes_its_teachers_own_steps_and_leaves_the_teacher_alone(tmp_path):
    torch.manual_seed(0)
    encoder = WhisperEncoder(WhisperConfig(encoder_ffn_dim=8))
    teacher = Teacher(EarNetwork(encoder), torch.float32)
    power = torch.rand(1, ROWS, 201)
    before = teacher.network(power)
    taught, own = (
        each.stem(each.log_mel(power)) + each.positions
        for each in (teacher.network, Student(teacher).network)
    )
    # The loudest sound may lie in what only the teacher hears, which shifts the level a little.
    torch.testing.assert_close(own[:, -16:], taught[:, -16:], atol=0.01, rtol=0)
    torch.testing.assert_close(own[:, -36:-16], taught[:, -55:-16:2], atol=0.01, rtol=0)

    noise = np.random.default_rng(0).normal(0, 0.1, 20_000).astype(np.float16)
    sources = [[EarExample(noise, targets_of())]] * 3
    student = distil(teacher, sources, 1, tmp_path / "student.pt", lambda _: None)
    assert not torch.equal(student.network.norm.weight, teacher.network.norm.weight)
    assert torch.equal(teacher.network(power), before)
