"""One self-contained page: player, waveform, words, scores and events on a timeline."""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from html import escape
from operator import itemgetter
from string import Template

import numpy as np

from kikite import clips, web
from kikite.audio import RATE
from kikite.audio.compression import as_mp3
from kikite.commands.listen import story
from kikite.commands.listen.inputs import Progress
from kikite.commands.listen.mix import mix
from kikite.commands.listen.playback import PEAKS_PER_S, Playback
from kikite.events import Event
from kikite.reporting.records import event_record, pause_record, scores_record

#: About 15 MB of page for an hour.
_BITS_PER_S = 24_000


def render(
    hearing: Playback,
    title: str,
    settings: Mapping[str, str],
    progress: Progress,
    additions: Mapping[str, object],
) -> str:
    """`additions` are further fields of the track."""
    script = web.bundle("report.js")
    counts = Counter(event.kind for event in hearing.events)
    notes = escape(story.without_controls(" ".join(hearing.notes)))
    return Template(web.markup("report.html")).substitute(
        title=escape(story.without_controls(title)),
        summary=" · ".join(f"{_named(name)}: {_named(value)}" for name, value in settings.items()),
        counts="".join(
            f'<span class="said {kind}">{_named(kind)} × {count}</span>'
            for kind, count in sorted(counts.items())
        ),
        player=_player(hearing, progress),
        story="".join(map(_paragraph, story.lines(hearing.script, hearing.events)))
        or "".join(map(_button, hearing.events)),
        notes=f"{notes} {_named('voiceCredit')}" if hearing.recording else notes,
        # No text can end the script element once it has no <.
        track=_track(hearing, additions).replace("<", "\\u003c"),
        style=web.asset("style.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _named(name: str) -> str:
    """The page puts in its text of this name, in the reader's language."""
    return f'<span data-text="{escape(story.without_controls(name))}"></span>'


def _player(hearing: Playback, progress: Progress) -> str:
    if not hearing.recording:
        return _named("noRecording")
    blocks = hearing.recording.blocks(progress, "Writing the report")
    audio = as_mp3(mix(blocks, RATE, hearing.events, hearing.level), RATE, _BITS_PER_S)
    source = f"data:audio/mpeg;base64,{b64encode(audio).decode()}"
    return f'<audio class="grow" controls src="{source}"></audio>'


def _track(hearing: Playback, additions: Mapping[str, object]) -> str:
    """As track.js describes it."""
    peaks = None
    if hearing.recording:
        heights = (hearing.peaks / hearing.level).clip(0, 1) * 255
        peaks = b64encode(heights.astype(np.uint8)).decode()
    words = [
        {
            "text": story.without_controls(word.text).strip(),
            "start": round(word.start, 3),
            "end": round(word.end, 3),
        }
        | ({} if passage.speaker == hearing.script.speaker else {"other": True})
        for passage in hearing.script.passages
        for word in passage.words
    ]
    track = {
        "duration": hearing.duration_s,
        "peaks": peaks,
        "peaksPerSecond": PEAKS_PER_S,
        "words": sorted(words, key=itemgetter("start")),
        "scores": [scores_record(moment.time, moment.scores) for moment in hearing.moments],
        "events": [event_record(event) for event in hearing.events],
        "pauses": [pause_record(pause) for pause in hearing.pauses],
        "clips": {
            event.text: clip
            for event in hearing.events
            if event.text and (clip := clips.spoken_form(event.text)) != event.text
        },
    }
    return json.dumps({**track, **additions}, ensure_ascii=False, separators=(",", ":"))


def _paragraph(line: story.StoryLine) -> str:
    speaker = f"<b>{escape(line.speaker)}</b> " if line.speaker else ""
    parts = (_button(part) if isinstance(part, Event) else escape(part) for part in line.parts)
    return f'<p class="{"other" if line.from_agent else "own"}">{speaker}{"".join(parts)}</p>'


def _button(event: Event) -> str:
    """report.js labels these, which come in the order of the events."""
    name = "" if event.text else f' data-text="{event.kind}"'
    return f'<button class="said {event.kind}"{name}></button>'
