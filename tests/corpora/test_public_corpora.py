import json

import pytest
from corpora.samples import KNP
from corpora.transcripts import rows, write

from kikite.corpora import label, read, read_all


def test_nucc_responses_are_not_the_speakers_words(tmp_path):
    text = "＠データ\n％ｃｏｍ：注\nF001：猫がね、（うん）\n逃げたの＜笑い＞。\n"
    text += "M002：＊＊＊どこへ？\n＠ＥＮＤ\n"
    first, second = read(write(tmp_path / "data001.txt", text, "euc_jp")).utterances
    assert (first.text, second.text) == ("猫がね、逃げたの。", "どこへ？")
    assert [(each.offset, each.text) for each in first.responses] == [(4, "うん")]


def test_typed_chat_has_turns_but_no_listening_responses(tmp_path):
    said = [("甲", "今日は暑い"), ("乙", "うん"), ("甲", "海(近場)に行きたい。")]
    messages = [{"interlocutor_id": who, "text": text} for who, text in said]
    conversation = read(write(tmp_path / "1.json", json.dumps({"utterances": messages})))
    turns = label([conversation]).turns
    assert [turn.text for turn in turns] == ["今日は暑い", "うん", "海近場に行きたい"]
    assert {point.timing for turn in turns for point in turn.points} == {None}


CONLLU = "".join(
    f"{n}\t{form}\t_\t_\t_\t_\t0\t_\t_\tBunsetuBILabel={tag}|SpaceAfter=No\n"
    for n, (form, tag) in enumerate(zip(["箱", "を", "開けて", "。"], "BIBI", strict=True), 1)
)


@pytest.mark.parametrize(("name", "text"), [("a.knp", KNP), ("a.conllu", CONLLU)])
def test_treebanks_give_gold_bunsetsu(tmp_path, name, text):
    assert read(write(tmp_path / name, text)).utterances[0].bunsetsu == ("箱を", "開けて。")


def test_jcre3_takes_the_last_revision_and_its_gold_bunsetsu(tmp_path):
    name = "20990101-00000000-0"
    write(tmp_path / "textual_annotations" / f"{name}.knp", KNP)
    for suffix, text in (("-hh-1", "古い版です"), ("", "(F えっと)箱を開けて<H>。")):
        line = f"主人\t\t00:00:01.000\t1.0\t00:00:02.500\t2.5\t00:00:01.500\t1.5\t{text}\n"
        write(tmp_path / "transcriptions" / name / f"{name}{suffix}.txt", line)
    (conversation,) = read_all(tmp_path).conversations
    assert rows(conversation) == [("主人", 1.0, 2.5, "えっと箱を開けて。")]
    assert conversation.utterances[0].bunsetsu == ("えっと", "箱を", "開けて。")


def test_map_task_moves_stand_in_for_trps(tmp_path):
    sides = {
        "g": ("instruct", [("walk", 0, 0.4), ("towards", 1.0, 1.4), ("home", 1.4, 2.0)]),
        "f": ("acknowledge", [("sure", 0.5, 0.8)]),
    }
    for side, (act, words) in sides.items():
        units = "".join(
            f'<tu id="w{n}" start="{a}" end="{b}">{word}</tu>'
            for n, (word, a, b) in enumerate(words)
        )
        move = f'<move id="m" label="{act}"><child href="x#id(w0)..id(w{len(words) - 1})"/></move>'
        write(tmp_path / "timed-units" / f"q9ec1.{side}.timed-units.xml", f"<r>{units}</r>")
        write(tmp_path / "moves" / f"q9ec1.{side}.moves.xml", f"<r>{move}</r>")
    labels = label(read_all(tmp_path).conversations)
    (turn,) = labels.turns
    assert turn.text == "walk towards home"
    assert [(p.timing, p.trp) for p in turn.points] == [
        ("response", False),
        ("none", None),
        (None, True),
    ]
    assert "dialogue moves" in labels.trp_source
