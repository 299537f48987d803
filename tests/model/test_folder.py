import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import kikite
from kikite.folder import read_parts, write_model


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(kikite.load().folder, tmp_path / "model"))


@pytest.fixture
def format_1(tmp_path):
    """A tiny random model as format 1 stores it. Never regenerate it: users have such folders."""
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path / "format-1")
    return tmp_path / "format-1"


def test_a_stored_model_keeps_its_scores(format_1):
    model = kikite.load(format_1)
    for case in json.loads((format_1 / "expected.json").read_text("utf-8")):
        scores = model.score(*case["arguments"])
        found = [scores.aizuchi, scores.response, scores.trp, scores.take]
        assert found == pytest.approx(case["scores"], abs=1e-4)


def test_each_part_is_replaceable_alone(format_1, tmp_path):
    timing, _, weights = read_parts(format_1)
    write_model(tmp_path / "mixed", timing, read_parts()[1], weights)
    mixed, tiny, bundled = (
        kikite.load(source).score("行きました") for source in (tmp_path / "mixed", format_1, None)
    )
    assert (mixed.aizuchi, mixed.label) == (tiny.aizuchi, tiny.label)
    assert mixed.shift == bundled.shift != tiny.shift


def test_a_mix_keeps_the_ears_of_either_part(format_1, tmp_path):
    (old_timing, old_turn, weights), (timing, turn, _) = read_parts(format_1), read_parts()
    mixes = {"a": (old_timing, turn), "b": (timing, old_turn), "deaf": (old_timing, old_turn)}
    for name, parts in mixes.items():
        write_model(tmp_path / name, *parts, weights)
    assert [kikite.load(tmp_path / name).has_ears for name in mixes] == [True, True, False]
    formats = [json.loads((tmp_path / name / "model.json").read_text())["format"] for name in mixes]
    assert formats == [2, 2, 1]


def test_a_model_without_ears_goes_by_the_words(format_1):
    model, sound = kikite.load(format_1), np.ones(8000, np.float32)
    assert model.score("行きました", audio=sound) == model.score("行きました")
    with pytest.raises(kikite.KikiteError, match="no ears"):
        model.hear(sound)


def test_ears_whose_files_disagree_are_refused(folder):
    settings = folder / "ears" / "settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"profiles": ["chat"]}))
    with pytest.raises(kikite.KikiteError, match="belong together"):
        kikite.load(folder)


def test_a_model_is_never_overwritten_or_half_written(folder, tmp_path):
    with pytest.raises(kikite.KikiteError, match="never overwrites"):
        write_model(folder, *read_parts())
    (folder / "encoder" / "README.md").unlink()
    with pytest.raises(OSError, match="README"):
        write_model(tmp_path / "new", *read_parts(folder))
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 4}, "Upgrade Kikite"),
        ({"ears": "../elsewhere"}, "ears"),
        ({"class_weights": [1, 0, 1]}, "class_weights"),
        ({"turn": {"kind": "characters", "folder": "../elsewhere"}}, "turn.folder"),
        ({"turn": {"kind": "os", "folder": "encoder"}}, "turn.kind"),
    ],
)
def test_a_bad_manifest_is_named(folder, change, cause):
    manifest = folder / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(kikite.KikiteError, match=cause):
        kikite.load(folder)


@pytest.mark.parametrize(
    "name",
    [
        "model.json",
        *("encoder/settings.json", "encoder/network.onnx"),
        *("ears/settings.json", "ears/network.onnx", "ears/head.npz"),
    ],
)
def test_a_damaged_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:40])
    with pytest.raises(kikite.KikiteError, match=Path(name).name):
        kikite.load(folder)
    (folder / name).unlink()
    with pytest.raises(kikite.KikiteError, match=Path(name).name):
        kikite.load(folder)


def test_a_model_that_would_not_load_is_not_written(tmp_path):
    with pytest.raises(kikite.KikiteError, match="class_weights"):
        write_model(tmp_path / "new", *read_parts()[:2], (1.0, 0.0, 1.0))
    assert not list(tmp_path.iterdir())


def test_a_hub_name_is_fetched_but_a_mistyped_path_is_not(folder, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda name, **_: asked.append(name) or folder
    )
    monkeypatch.chdir(folder.parent)
    assert kikite.load("owner/listener").folder == folder
    with pytest.raises(kikite.KikiteError, match="no model folder"):
        kikite.load("model/typo")
    assert asked == ["owner/listener"]


def test_the_bundled_model_fits_its_budget():
    assert sum(file.stat().st_size for file in kikite.load().folder.rglob("*")) < 18e6
