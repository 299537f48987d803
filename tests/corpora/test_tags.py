import json

import pytest
from corpora.transcripts import csv_text, eaf, rows, textgrid, tiers_of, write
from hypothesis import given, settings
from hypothesis import strategies as st

from kikite.corpora import ReadOptions, read


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("(F えー)それは(D わ)私の<H>です＜笑い＞", "えーそれはわ私のです"),
        ("（Ｆ　あのー）(L 変な(F ま)話)", "あのー変なま話"),
        ("(W コエ|これ)は(? たぶん,だぶん)(P 00012.3-00012.9)そう:", "これはたぶんそう"),
        ("{一緒|いっしょ|いっしょー}に本{を||}読む(?)", "一緒に本読む"),
        ("明日は|晴れ【はれ】(0.4)かな（笑）", "明日は晴れかな"),
        ("{F あの}<F ま>(LAUGH 変)《沈黙》[音楽]だね。@小声で", "あのま変だね。"),
        (".hhそれで[駅に L)\ud800", "それで駅に"),
        ("へ:う:んそれでね：：けど%:(F あの):", "へーうーんそれでねーけどーあのー"),
        ("(I_は:い)(T_チョ|ちょっと)(K_リ:|り)んご(歌_らら)<声>", "はーいチョりんごらら"),
        ("(B シャン|三)つ(L)す+ごい(X ＃＃)(L ◇)。@TVの音", "三つすごい。"),
        ("\x1b[32m晴れ&nbsp;\x1b[0mR&D", "晴れ R&D"),
        ("⌈☺よかった☺⌉ね⇗hhh≈", "よかったね"),
        (
            "レシピ「カレー・アンド・ライス：ホット」2×3",
            "レシピ「カレー・アンド・ライス：ホット」2×3",
        ),
        ("5%で10:30からa@b.jpへ", "5%で10:30からa@b.jpへ"),
    ],
)
def test_tags_go_and_words_stay(tmp_path, raw, text):
    path = write(tmp_path / "talk.jsonl", json.dumps({"speaker": "A", "text": raw}))
    assert read(path).utterances[0].text == text


#: Each way of marking up a word, with what is left of it.
MARKUP = [
    ("{}", "{}"),
    ("(F {})", "{}"),
    ("(L (U {}))<笑>", "{}"),
    ("(W ホゲ|{})", "{}"),
    ("{}(0.45)", "{}"),
    ("⌈{}⌉↑", "{}"),
    ("{}ね::", "{}ねー"),
]


LAYOUTS = {
    "a.trn": lambda talk: "".join(f"0001 {a:09.3f}-{b:09.3f} {w}:{t}\n" for w, a, b, t in talk),
    "a.txt": lambda talk: "".join(f"{a} {b} {w}: {t}\n" for w, a, b, t in talk),
    "a.csv": csv_text,
    "a.TextGrid": lambda talk: textgrid(tiers_of(talk), short=True),
    "a.eaf": lambda talk: eaf(tiers_of(talk)),
}


PHRASE = st.lists(
    st.tuples(st.sampled_from(["それで", "駅に", "行ったの", "雨だから"]), st.sampled_from(MARKUP)),
    min_size=1,
    max_size=4,
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(sorted(LAYOUTS)),
    st.lists(st.tuples(st.sampled_from("LR"), st.integers(1, 40), PHRASE), min_size=1, max_size=6),
)
def test_any_talk_is_read_back_without_its_markup(tmp_path_factory, name, turns):
    written, spoken, start = [], [], 0
    for who, eighths, phrase in turns:
        for talk, side in ((written, 0), (spoken, 1)):
            text = "".join(markup[side].format(word) for word, markup in phrase)
            talk.append((who, start, start + eighths / 8, text))
        start += eighths / 8 + 0.25
    path = write(tmp_path_factory.getbasetemp() / name, LAYOUTS[name](written))
    speakers = tuple({who for who, *_ in spoken})
    assert rows(read(path, ReadOptions(tiers=speakers))) == spoken
