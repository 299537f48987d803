import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from kikite.events import EventKind

#: Of the flag of take_turn, in its colour.
FLAG_PIXELS = """new Uint32Array(timeline.pen.getImageData(0, 0, timeline.canvas.width, 80)
    .data.buffer).filter((pixel) => pixel === 0xffc9484a).length"""


@pytest.fixture
def report(events, open_page, demo, tmp_path):
    """The demo's events, and their report on a phone."""
    path = tmp_path / "report.html"
    heard = events(demo / "story.ogg", "--transcript", demo / "story.srt", "--report", path)
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
    return heard, open_page(path.as_uri(), locale="en", **phone)


def test_the_report_plays_and_draws_what_was_decided(report, events, demo):
    heard, page = report
    assert heard == events(demo / "story.ogg", "--transcript", demo / "story.srt")
    assert page.evaluate("track.events") == heard
    assert page.evaluate("track.scores.length === track.words.length && track.peaks.length > 2500")
    assert page.locator("#story button").count() == len(heard)
    assert page.evaluate("player.src.startsWith('data:audio/mpeg')")

    page.locator("#story button").last.click()
    assert page.evaluate("player.currentTime") == pytest.approx(heard[-1]["time"] - 2, abs=0.1)
    page.evaluate("player.play()")
    expect(page.locator("audio")).to_have_js_property("ended", True)
    assert 50 < page.evaluate("player.duration") < 52

    page.locator("#timeline").press("ArrowLeft")
    left = page.evaluate("timeline.left")
    page.evaluate("seek(1)")
    assert page.evaluate("timeline.left") == left
    page.get_by_role("button", name="Follow").click()
    assert page.evaluate("timeline.left") < 1

    page.get_by_role("button", name="Whole").click()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate("timeline.left === 0 && timeline.span > track.duration")
    assert page.evaluate(FLAG_PIXELS) > 500


def test_each_decision_is_explained_by_keyboard_and_by_touch(report):
    heard, page = report
    told = []
    for _ in range(page.evaluate("timeline.marks.length")):
        page.get_by_role("button", name="Next decision").press("Enter")
        told.append(page.inner_text("#why"))
    held = [text for text in told if "held back" in text]
    assert held
    assert any("before the wait for the turn was over" in text for text in told)
    assert len(told) - len(held) == len(heard)
    assert all(re.search(r"After 「.+」.*\d+%", text) for text in told)
    last = r"by ear, \d+% by the words\. It waited [01]\.\d+ s into the silence"
    assert re.search(last, told[-1])

    page.get_by_role("button", name="日本語").tap()
    page.get_by_role("button", name="全体").tap()
    page.evaluate("new Promise(requestAnimationFrame)")
    x = heard[0]["time"] * page.evaluate("timeline.pxPerSecond")
    page.locator("#timeline").tap(position={"x": x, "y": 120})
    expect(page.locator("#why-title")).to_contain_text(heard[0]["text"])
    expect(page.locator("#why-text")).to_contain_text("秒待ちました")


def test_no_label_covers_a_ring_in_the_whole_view(report):
    _, page = report
    page.get_by_role("button", name="Whole").click()
    page.evaluate("new Promise(requestAnimationFrame)")
    rings = page.evaluate("timeline.marks.filter((mark) => mark.kind === 'held_back')")
    assert rings
    for ring in rings:
        x = ring["time"] * page.evaluate("timeline.pxPerSecond")
        # Its middle, and its upper edge.
        middle, edge = (
            page.evaluate(f"[...timeline.pen.getImageData({x}, {y}, 1, 1).data]") for y in (84, 80)
        )
        assert (middle, max(edge[:3]) < 150) == ([255] * 4, True)


def test_every_documented_reason_has_its_sentence(listen, open_page, demo, tmp_path):
    manual = (demo.parent / "docs/live-api.md").read_text("utf-8")
    names = []
    for kind in get_args(EventKind):
        (reasons,) = re.findall(rf"^\| `{kind}` \|.*\|.*\|(.*)\|$", manual, re.MULTILINE)
        names += [kind, *(f"{kind}.{reason}" for reason in re.findall(r"`(\w+)`", reasons))]
    listen("-", "--report", tmp_path / "report.html", stdin="駅はどこですか")
    page = open_page((tmp_path / "report.html").as_uri())
    assert page.evaluate("names => names.filter((name) => !hasText(name))", names) == []


def test_markup_in_the_text_and_its_name_stays_text(listen, open_page, tmp_path):
    story = "これは</script><img src=x onerror=alert(1)>という$title、変わった話なんですけどね。"
    source = tmp_path / "<i>話.txt"
    source.write_text(story, "utf-8")
    listen(source, "--report", tmp_path / "report.html")
    page = open_page((tmp_path / "report.html").as_uri())
    assert page.locator("img, i, audio").count() == 0
    assert "<i>話.txt" in page.inner_text("h1")
    assert "</script><img src=x onerror=alert(1)>" in page.inner_text("#story")
    assert page.evaluate("track.words.length") > 3
