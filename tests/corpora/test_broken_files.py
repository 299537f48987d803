import zipfile

import openpyxl
import pytest
from corpora.samples import KNP, SAMPLES
from corpora.transcripts import csv_text, write
from hypothesis import given, settings
from hypothesis import strategies as st

from kikite import KikiteError
from kikite.corpora import label, read


def test_a_workbook_with_entities_is_refused_in_one_line(tmp_path):
    openpyxl.Workbook().save(tmp_path / "clean.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "clean.xlsx") as clean,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as copy,
    ):
        for name in clean.namelist():
            entity = b'<!DOCTYPE a [<!ENTITY e "text">]>' * name.endswith("sheet1.xml")
            copy.writestr(name, entity + clean.read(name))
    with pytest.raises(KikiteError, match=r"not a readable .xlsx workbook.*\)\.$"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", csv_text() + "田中,昨日,3,はい\n", "line 6: '昨日' is not a time"),
        ("a.csv", csv_text() + "田中,5,3,はい\n", "line 6: it ends at 3 s, before"),
        ("a.csv", csv_text() + "田中,5,6,はい,ええ\n", "line 6 has more cells"),
        ("a.csv", csv_text() + '田中,5,6,"はい\n田中,7,8,ええ\n', "line 6: .*quotation mark"),
        ("a.csv", "x,y\n1,2\n", "no row names the columns"),
        ("a.jsonl", '{"text": "はい"}\n\n{"text": \n', "line 3 is not valid JSON"),
        ("a.jsonl", '{"text": "はい"}\n{"txet": "ええ"}\n', "line 2 has no text"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.srt", SAMPLES["talk.srt"].replace("00:00:02,600", "二秒"), "line 6"),
        ("a.srt", SAMPLES["talk.srt"].replace("00:00:02,300 --> 00:00:02,600\n", ""), "line 6"),
        ("a.srt", "ただの文章です", "no line has a cue's times"),
        ("a.cha", "@Begin\n*CHI:\tはい .\nMOT ええ\n", "line 3"),
        ("a.knp", KNP + "壊れた行\nEOS\n", "line 11"),
        ("a.TextGrid", SAMPLES["short.textgrid"].rpartition("62.5")[0], "tier 佐藤 has 1 of its 2"),
        ("a.TextGrid", SAMPLES["long.TextGrid"].replace("xmax = 2.6", ""), "tier 佐藤 .* at 2.3 s"),
        ("a.TextGrid", SAMPLES["chronological.TextGrid"] + '7 1 2 "あ"', "no tier's number"),
        ("a.trn", SAMPLES["csj-1.trn"].replace("-00002.600", "-0000?.600"), "line 6"),
        ("a.txt", SAMPLES["callhome.txt"].replace("2.60", "1.60"), "line 4: it ends at 1.6 s"),
        ("a.xml", SAMPLES["csj.xml"].replace('IPUEndTime="2.6"', ""), "IPU 2 lacks"),
        ("a.jsonl", SAMPLES["lhotse.jsonl"] + '\n{"text": "あ"}', "line 5 is not a Lhotse"),
        ("a.jsonl.gz", "not packed", "Not a gzipped file"),
        ("a.TextGrid", SAMPLES["long.TextGrid"][:-20], "tier 佐藤 is cut short"),
        ("a.eaf", SAMPLES["talk.eaf"][:-30], "not well-formed XML .*line"),
        ("a.eaf", SAMPLES["talk.eaf"].replace('REF2="ts8"', 'REF2="lost"'), "tier 佐藤"),
        ("a.eaf", '<!DOCTYPE a [<!ENTITY e SYSTEM "own.txt">]><a>&e;</a>', "entities"),
        ("a.xlsx", "not a workbook", "not a readable"),
        ("a.txt", "\0\1\2", "is not text"),
        ("a.docx", "はい", "none of them"),
    ],
    ids=lambda value: value[:24].encode("ascii", "ignore").decode().replace("\0", ""),
)
def test_a_broken_file_is_named_with_the_place(tmp_path, name, text, message):
    with pytest.raises(KikiteError, match=f"{name}.*{message}"):
        read(write(tmp_path / name, text))


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_damage_never_gives_a_traceback(tmp_path_factory, name, data):
    text = SAMPLES[name]
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text('\n\t ",.:;<>()（）{}[]|*-e09あ', max_size=4))
    damaged = text[:start] + junk + text[start + data.draw(st.integers(0, 30)) :]
    path = write(tmp_path_factory.getbasetemp() / name, damaged)
    try:
        turns = label([read(path)], "all").turns
    except KikiteError as error:
        assert name in str(error)
    else:
        assert all(turn.points[-1].offset == len(turn.text) for turn in turns)
