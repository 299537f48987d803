import pytest
from corpora.transcripts import clock, rows, write

from kikite.corpora import read


def test_rolling_captions_give_each_line_once(tmp_path):
    text = (
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \n"
        "昨日<00:00:00.500><c>駅</c><00:00:01.000><c>に</c>\n\n"
        "00:02.000 --> 00:02.010\n昨日駅に\n \n\n"
        "00:02.010 --> 00:04.000\n昨日駅に\n行き<00:00:03.000><c>ました</c>\n"
    )
    assert rows(read(write(tmp_path / "a.vtt", text))) == [
        ("", 0, 2, "昨日駅に"),
        ("", 2.01, 4, "行きました"),
    ]


def test_a_colon_in_subtitles_without_speakers_names_nobody(tmp_path):
    texts = ["では始めます", "まず予算です", "結論：据え置き", "以上です"]
    cues = "".join(f"{clock(n)} --> {clock(n + 1)}\n{text}\n\n" for n, text in enumerate(texts))
    conversation = read(write(tmp_path / "a.srt", cues))
    assert [(u.speaker, u.text) for u in conversation.utterances] == [("", text) for text in texts]


def test_two_voices_in_one_cue_share_its_time(tmp_path):
    text = "WEBVTT\n\n00:01.000 --> 00:03.000\n<v 甲>雨だね</v><v 乙>そうね</v>\n"
    assert rows(read(write(tmp_path / "a.vtt", text))) == [
        ("甲", 1, 2, "雨だね"),
        ("乙", 2, 3, "そうね"),
    ]


@pytest.mark.parametrize(
    "name", ["山口　桃子", "林 大輔（営業二課）", "Momoko A. Yamaguchi", "Hayashi, Daisuke (guest)"]
)
def test_a_full_name_before_a_cue_is_its_speaker(tmp_path, name):
    said = [(name, 0, 1, "聞こえますか"), ("司会", 1, 2, "はい"), (name, 2, 3, "始めます")]
    cues = "".join(f"{clock(a)} --> {clock(b)}\n{who}: {text}\n\n" for who, a, b, text in said)
    assert rows(read(write(tmp_path / "a.vtt", "WEBVTT\n\n" + cues))) == said


@pytest.mark.parametrize(
    "line",
    [
        "<ruby>海<rt>うみ</rt></ruby>と<ruby>山<rt>やま</ruby>へ",
        "<ruby>海<rp>(</rp><rt>うみ</rt><rp>)</rp></ruby>と<c.red>山</c>へ&lrm;",
        "海と<ruby>山<rt.small>やま</rt></ruby>へ",
    ],
)
def test_ruby_readings_are_not_spoken_twice(tmp_path, line):
    path = write(tmp_path / "a.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n{line}\n")
    assert rows(read(path)) == [("", 1, 2, "海と山へ")]


@pytest.mark.parametrize("pair", ["- 寒いね\n- 本当に", "－寒いね\n－本当に", "-寒いね -本当に"])
def test_a_dash_changes_the_speaker(tmp_path, pair):
    cues = f"1\n00:00:00,000 --> 00:00:02,000\n{pair}\n\n2\n00:00:02,5 --> 00:00:03,0\n-5度だよ\n"
    conversation = read(write(tmp_path / "a.srt", cues))
    assert rows(conversation) == [
        ("speaker 1", 0, 1, "寒いね"),
        ("speaker 2", 1, 2, "本当に"),
        ("speaker 2", 2.5, 3, "-5度だよ"),
    ]
    assert "alternate" in conversation.notes[0]
