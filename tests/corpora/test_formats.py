import datetime
import json

import openpyxl
import pytest
from corpora.samples import SAMPLES
from corpora.transcripts import TALK, rows, textgrid, write

from kikite.corpora import read
from kikite.files.decoding import read_text


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc_jp", "iso2022_jp"]
)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_and_encoding_gives_the_same_utterances(tmp_path, name, encoding):
    assert rows(read(write(tmp_path / name, SAMPLES[name], encoding))) == TALK


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932", "euc_jp"])
@pytest.mark.parametrize("text", ["はい", "軽井沢に", "A,うん\n", "(F えー)<H>＊＊＊"])
def test_short_files_are_decoded(tmp_path, text, encoding):
    assert read_text(write(tmp_path / "short.txt", text, encoding)) == text


def test_a_workbook_with_a_title_and_time_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in (["面談の記録"], [], ["話者", "開始", "終了", "発話"]):
        book.active.append(row)
    for who, start, end, text in TALK:
        book.active.append([who, datetime.timedelta(seconds=start), end, text])
    book.create_sheet("メモ").append(["あとで確認"])
    book.save(tmp_path / "talk.xlsx")
    assert rows(read(tmp_path / "talk.xlsx")) == TALK


@pytest.mark.parametrize("short", [False, True])
def test_textgrid_labels_may_hold_quotes_and_newlines(tmp_path, short):
    tiers = {"A": [(5e-05, 1, '母が"はい"と\n言ったんです'), (1, 2, "")]}
    conversation = read(write(tmp_path / "a.TextGrid", textgrid(tiers, short)))
    assert rows(conversation) == [("A", 5e-05, 1, '母が"はい"と 言ったんです')]


def test_chat_keeps_what_was_said_and_counts_untimed_lines(tmp_path):
    text = (
        "@Begin\n*CHI:\t&-えー これ [/] これ は xxx &=laughs 犬 ? \x15100_900\x15\n"
        "%mor:\tn|a\n\tb\n*MOT:\tそう ね\n\tたぶん +...\n*CHI:\t0 .\n@End\n"
    )
    conversation = read(write(tmp_path / "a.cha", text))
    assert rows(conversation) == [
        ("CHI", 0.1, 0.9, "えーこれこれは犬?"),
        ("MOT", None, None, "そうねたぶん…"),
    ]
    assert conversation.notes == ("1 of 2 utterances have no times.",)


def test_a_chat_utterance_spans_all_its_bullets(tmp_path):
    text = '*A:\tそれで &*B:うん \x15100_900\x15\n\t帰った „ ね . \x15%snd:"a"_1000_2000\x15\n'
    conversation = read(write(tmp_path / "a.cha", text))
    assert rows(conversation) == [("A", 0.1, 2, "それで帰ったね.")]
    assert [each.text for each in conversation.utterances[0].responses] == ["うん"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cpp.json", {"transcription": [{"offsets": {"from": 500, "to": 1500}, "text": "雨です"}]}),
        ("hf.json", {"text": "雨です", "chunks": [{"timestamp": [0.5, 1.5], "text": "雨です"}]}),
        (
            "koniwa.json",
            {"annotation": [{"start": 0.5, "end": 1.5, "data": {"text_level0": "雨です"}}]},
        ),
        ("whisper.tsv", "start\tend\ttext\n500\t1500\t雨です\n"),
        ("audacity.txt", "0.500000\t1.500000\t雨です\n"),
    ],
)
def test_transcripts_without_speakers(tmp_path, name, content):
    text = content if isinstance(content, str) else json.dumps(content)
    assert rows(read(write(tmp_path / name, text))) == [("", 0.5, 1.5, "雨です")]
