import random

import numpy as np
import pytest
import torch

from benchmarks.real_calls.rows import CallRow
from kikite.text.intent_reader import UNKNOWN_ROW, IntentReader, Vocabulary, word_key
from recipes.intent.examples import Example
from recipes.intent.held_out import HeldOut
from recipes.intent.inflection import inflect
from recipes.intent.learner import IntentNetwork, encode, train
from recipes.intent.saving import save_intent
from recipes.intent.templates import Drafter, read_blocks, read_slots


@pytest.mark.parametrize(
    ("phrase", "form", "expected"),
    [
        ("手帳を探す", "polite", "手帳を探します"),
        ("海へ行った", "mashite", "海へ行きまして"),
        ("薬を飲む", "past", "薬を飲んだ"),
        ("取ってくる", "te", "取ってきて"),
        ("手が動かない", "polite", "手が動きません"),
        ("息ができない", "polite", "息ができません"),
        ("胸が痛い", "politepast", "胸が痛かったです"),
    ],
)
def test_a_phrase_is_inflected(phrase, form, expected):
    assert inflect(phrase, form) == expected


def test_every_pattern_can_be_filled_in():
    drafter = Drafter(["机", "掃除", "運ぶ", "山田", "花子", "大阪"], random.Random(0))
    patterns = [each for block in read_blocks() for each in block.prompts + block.replies]
    patterns += [each for slot in read_slots().values() for each in slot]
    assert [text for text in map(drafter.draft, patterns) if set(text) & set("[]{},")] == []


def test_a_test_call_is_kept_out_however_it_opens_and_ends():
    held_out = HeldOut(
        [
            CallRow("urgent", "chat", "", "物置が燃え始めている"),
            CallRow("whole", "chat", "", "はい"),
        ]
    )
    assert "あのすみません裏の物置が燃え始めてるんです" in held_out
    assert "物置が燃えた" not in held_out
    assert "はい" not in held_out


def test_what_is_learned_survives_saving(tmp_path):
    keys = np.array(sorted(map(word_key, ["火事", "散歩"])), np.uint32)
    vocabulary = Vocabulary(keys, np.array([1, 2], np.uint16) + UNKNOWN_ROW)
    examples = [
        Example("火事です", "お名前は", "name", {"urgent": 1}),
        Example("今朝は散歩です", "番号は", "digits", {"urgent": 0}),
    ]
    torch.manual_seed(0)
    network = IntentNetwork(np.eye(2, 8, dtype=np.float32))
    spare = encode([Example("散歩でした", "", "", {"urgent": 0})], vocabulary)
    train(network, encode(examples * 8, vocabulary), 120, lambda fraction: None, spare)
    save_intent(network, vocabulary, tmp_path / "intent", "card")
    fire, walk = (IntentReader(tmp_path / "intent").read(e.text, e.context) for e in examples)
    assert fire.urgent > 0.9 > 0.1 > walk.urgent
    assert (fire.ask, walk.ask) == ("name", "digits")
