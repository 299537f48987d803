"""One talk in every format that is read."""

import json

from corpora.transcripts import TALK, clock, csv_text, eaf, textgrid, tiers_of


def unpadded(seconds):
    return ".".join(
        ":".join(str(int(field)) for field in part.split(":")) for part in clock(seconds).split(".")
    )


RECORDS = [dict(zip(("speaker", "start", "end", "text"), row, strict=True)) for row in TALK]


SAMPLES = {
    "talk.eaf": eaf(tiers_of(TALK)),
    "long.TextGrid": textgrid(tiers_of(TALK)),
    "short.textgrid": textgrid(tiers_of(TALK), short=True).rstrip(),
    "talk.csv": csv_text(),
    "talk.tsv": csv_text().replace(",", "\t"),
    "excel.csv": "第１回 面談;;;\r\n;;;\r\n開始時刻;終了時刻;話者;発話内容\r\n"
    + "".join(f"{clock(a)[1:]};{clock(b)[1:]};{who};{text}\r\n;;;\r\n" for who, a, b, text in TALK),
    "milliseconds.csv": csv_text([(w, round(a * 1000), round(b * 1000), t) for w, a, b, t in TALK]),
    "export.txt": "".join(
        f"{who}\t\t{clock(a)}\t{a}\t{clock(b)}\t{b}\t{clock(b - a)}\t{b - a:.2f}\t{text}\n"
        for who, a, b, text in sorted(TALK)
    ),
    "headless.csv": csv_text().partition("\n")[2].replace(".0,", ","),
    "columns.tsv": "Begin Time - msec\tEnd Time - msec\t田中\t佐藤\n"
    + "".join(
        f"{a * 1000:.0f}\t{b * 1000:.0f}\t" + (f"{text}\t\n" if who == "田中" else f"\t{text}\n")
        for who, a, b, text in TALK
    ),
    "printed.txt": "".join(
        f"[{clock(a)[3:]} --> {clock(b)[3:]}] {w}: {t}\n" for w, a, b, t in TALK
    ),
    "faster-whisper.txt": "".join(f"[{a:.2f}s -> {b:.2f}s] {w}: {t}\n" for w, a, b, t in TALK),
    "one-tier.TextGrid": textgrid({"text": [(a, b, f"{w}: {t}") for w, a, b, t in TALK]}),
    "speaker-tier.eaf": eaf(
        {"text": [row[1:] for row in TALK], "話者": [(a, b, who) for who, a, b, _ in TALK]}
    ),
    "talk.jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS),
    "whisperx.json": json.dumps({"segments": RECORDS}, ensure_ascii=False),
    "talk.srt": "\n".join(
        f"{n}\n{clock(a, ',')} --> {clock(b, ',')}\n{who}: {text}\n"
        for n, (who, a, b, text) in enumerate(TALK, 1)
    ),
    "talk.vtt": "WEBVTT\n\n"
    + "\n".join(
        f"NOTE 確認済み\n\ncue-{a}\n{clock(a)} --> {clock(b)} align:start\n<v {who}>{text}</v>\n"
        for who, a, b, text in TALK
    ),
    "talk.cha": "@UTF8\n@Begin\n"
    + "".join(
        f"*{w}:\t{t} \x15{a * 1000:.0f}_{b * 1000:.0f}\x15\n%mor:\tn|\n" for w, a, b, t in TALK
    )
    + "@End\n",
    "chronological.TextGrid": '"Praat chronological TextGrid text file"\n0 99 ! Time domain.\n2\n'
    '"IntervalTier" "田中" 0 99\n"IntervalTier" "佐藤" 0 99\n'
    + "".join(f'\n! {w}:\n{1 + (w == "佐藤")} {a} {b}\n"{t}"\n' for w, a, b, t in TALK),
    "undercounted.TextGrid": textgrid(tiers_of(TALK)).replace("size = 2", "size = 1"),
    "teams.vtt": "WEBVTT\n\n"
    + "".join(f"{unpadded(a)} --> {unpadded(b)}\n<v {w}>{t}</v>\n\n" for w, a, b, t in TALK),
    "teams.txt": "".join(f"{unpadded(a)} --> {unpadded(b)}\n{w}\n{t}\n" for w, a, b, t in TALK),
    "callhome.txt": "# 通話\n" + "\n".join(f"{a:.2f} {b:.2f} {w}: {t}\n" for w, a, b, t in TALK),
    "times-first.tsv": "".join(f"{a}\t{b}\t{w}\t{t}\n" for w, a, b, t in TALK),
    "spaced.txt": "".join(f"[{clock(a)}-{clock(b)}] {w}　{t}\n" for w, a, b, t in TALK),
    "headed.txt": "".join(f"[{clock(a)}-{clock(b)}] {w}\n{t}\n" for w, a, b, t in TALK),
    "tabbed.txt": "".join(f"{a}\t{b}\t{w}:\t{t}\n" for w, a, b, t in TALK),
    "csj.xml": "<Talk>"
    + "".join(
        f'<IPU IPUID="{n}" IPUStartTime="{a}" IPUEndTime="{b}" Channel="{w}">'
        f'<LUW><SUW OrthographicTranscription="{t}"/></LUW></IPU>'
        for n, (w, a, b, t) in enumerate(TALK, 1)
    )
    + "</Talk>",
    "csj-1.trn": "%講演ID\n%<SOT>\n"
    + "".join(
        f"{n:04} {a:09.3f}-{b:09.3f} {w}:\n{t}\n\n" for n, (w, a, b, t) in enumerate(TALK, 1)
    ),
    "lhotse.jsonl": "\n".join(
        json.dumps({"recording_id": "r", "start": a, "duration": b - a, "speaker": w, "text": t})
        for w, a, b, t in TALK
    ),
}


KNP = """# S-ID:1
* 1D
+ 1D
箱 はこ 箱 名詞 6 普通名詞 1 * 0 * 0 NIL
を を を 助詞 9 格助詞 1 * 0 * 0 NIL
* -1D
+ -1D <rel type="ヲ２" target="著者"/>
開けて あけて 開ける 動詞 2 * 0 母音動詞 1 タ系連用テ形 14 NIL
。 。 。 特殊 1 句点 1 * 0 * 0 NIL
EOS
"""
