"""Files made as the manual describes them, whole and damaged."""

import json
import struct
from zlib import crc32

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kikite import KikiteError
from kikite.calls.call_file import CallFile
from kikite.calls.entries import CallEnd
from kikite.calls.rerun import rerun

quickly = settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
OPTIONS = {"profile": "chat", "register": "polite", "frequency": 0, "patience": 1}
OPTIONS |= {"timeout_s": None, "early": False, "urgent": [], "hold_s": 20, "review": False}
TURN = {"kind": "take_turn", "time": 1.3, "probability": 0.9, "reason": "question"}
#: Format 1. Never change these: users have such files.
ENTRIES = [
    {"type": "opening", "id": "0a", "started": "2027-01-01T00:00:00+00:00", "release": "0.1.0"}
    | {"model": {"folder": None, "digest": "00"}, "sample_rate": 8000, "options": OPTIONS},
    {"type": "audio", "form": "int16"},
    {"type": "voice", "speaking": True},
    {"type": "advance", "seconds": 0.9},
    {"type": "voice", "speaking": False},
    {"type": "text", "text": "駅はどこですか", "final": True, "until": None},
    {"type": "advance", "seconds": 3.0, "events": [TURN]},
    {"type": "agent", "speaking": True, "text": "あちらです", "expect": "open"},
    {"type": "await_words", "until": 3.0},
    {"type": "configure", "options": OPTIONS},
    *({"type": name} for name in ("end_turn", "clear_turn", "close", "end")),
]


def framed(entry, samples_size=None):
    text = entry if isinstance(entry, bytes) else json.dumps(entry).encode()
    samples = bytes(1600 if b'"audio"' in text else 0)
    head = struct.pack("<III", len(text), samples_size or len(samples), crc32(text + samples))
    return head + struct.pack("<I", crc32(head)) + text + samples


def stored(entries):
    return b"kikite call 1\n" + b"".join(map(framed, entries))


WHOLE = stored(ENTRIES)


@pytest.fixture
def opened(tmp_path):
    def open_bytes(data):
        (tmp_path / "a.kikite").write_bytes(data)
        return CallFile.open(tmp_path / "a.kikite")

    return open_bytes


def test_format_1_replays(opened, model):
    call = rerun(opened(WHOLE), model)
    assert [event.transcript for event in call.events] == ["駅はどこですか"]
    assert (call.recorded[0].time, call.duration_s, call.lost) == (1.3, 4.0, None)


@quickly
@given(size=st.integers(len(stored(ENTRIES[:1])), len(WHOLE) - 1))
def test_a_file_that_was_cut_anywhere_gives_what_came_before(opened, size):
    *steps, (end, _) = opened(WHOLE[:size]).steps()
    assert end == CallEnd("unfinished")
    assert steps == [*opened(WHOLE).steps()][: len(steps)]
    assert len(stored(ENTRIES[: len(steps) + 2])) > size


@quickly
@given(place=st.integers(0, len(WHOLE) - 1), change=st.integers(1, 255))
def test_any_changed_byte_is_refused(opened, place, change):
    data = bytearray(WHOLE)
    data[place] ^= change
    with pytest.raises(KikiteError, match=r"a\.kikite"):
        [*opened(data).steps()]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


@quickly
@given(data=st.data())
def test_any_wrong_field_replays_or_is_refused_by_name(opened, model, data):
    entries = json.loads(json.dumps(ENTRIES))
    entry = data.draw(st.sampled_from([*entries, entries[0]["options"], entries[6]["events"][0]]))
    entry[data.draw(st.sampled_from(sorted(entry)))] = data.draw(VALUES)
    try:
        assert rerun(opened(stored(entries)), model).duration_s >= 0
    except KikiteError as error:
        assert "a.kikite" in str(error)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "before its call began"),
        (b"RIFF" * 100, "not a call"),
        (b"kikite call 2\n", "Upgrade Kikite"),
        (WHOLE[:40], "before its call began"),
        (stored(ENTRIES[:1]) + framed(ENTRIES[1], 2**31), "over the limit"),
        (stored(ENTRIES[:1] * 2), "second opening"),
        (stored([ENTRIES[0], b"[" * 100_000]), "not in the format"),
        (stored([ENTRIES[0], {"type": "秘密"}]), r"not in the format\.$"),
        (WHOLE + WHOLE, "more after its end"),
    ],
    ids=range(9),
)
def test_what_is_no_call_is_refused_with_its_cause(opened, data, message):
    with pytest.raises(KikiteError, match=message):
        [*opened(data).steps()]
