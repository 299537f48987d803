"""`kikite listen`: where a listener would respond to a story, a recording or a call."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kikite.commands.call_inputs import refuse_for_calls
from kikite.commands.data_options import Channels, Columns, Tiers, read_options, show_notes
from kikite.commands.model_option import ModelName, load_named
from kikite.commands.progress import stages_done
from kikite.errors import KikiteError
from kikite.events import Event
from kikite.model import load
from kikite.reporting.records import Record, event_record, turn_record

if TYPE_CHECKING:
    from kikite.commands.listen.inputs import Progress, Recording, Transcript
    from kikite.commands.listen.playback import Playback
    from kikite.corpora import ReadOptions

_DEFAULTS: dict[str, Any] = {"profile": "listening", "register": "polite", "frequency": 1.0}
_COLOURS = {"aizuchi": "cyan", "response": "yellow", "take_turn": "magenta"}


def listen(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="Japanese text (- reads standard input), a timed transcript, a recording, or "
            "a recorded call (.kikite).",
        ),
    ],
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The recording's words, timed or not.")
    ] = None,
    asr: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="Recognise the recording with this local Whisper model, such as small.",
        ),
    ] = None,
    speaker: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whom to listen to; else whoever says most."),
    ] = None,
    model: ModelName = None,
    profile: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="listening (the default), interview, or chat (answers promptly)."
        ),
    ] = None,
    register: Annotated[
        Literal["polite", "casual"] | None, typer.Option(help="はい (the default) or うん.")
    ] = None,
    frequency: Annotated[
        float | None, typer.Option(metavar="FACTOR", help="How often to respond; 0 is never.")
    ] = None,
    patience: Annotated[
        float | None, typer.Option(metavar="FACTOR", help="Multiplies the waits for the turn.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one event a line.")] = False,
    mix: Annotated[
        Path | None,
        typer.Option(metavar="OUT.wav", help="Write the recording with the responses spoken in."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write one page with a timeline.")
    ] = None,
    tier: Tiers = None,
    column: Columns = None,
    channels: Channels = None,
) -> None:
    """Listen to a story, a transcript or a recording, and show where Kikite would speak.

    A recorded call is replayed with its own model and options, but for those given here.
    """
    from kikite.calls.call_file import is_call
    from kikite.commands.listen.playback import hear
    from kikite.files.outputs import check_outputs, check_report

    inputs = [file, transcript] if transcript else [file]
    check_outputs(filter(None, (mix, report)), inputs)
    check_report(report)
    if mix and mix.suffix.lower() != ".wav":
        raise KikiteError(f"--mix writes WAV, so {mix} should end in .wav.")
    named = {"profile": profile, "register": register, "frequency": frequency, "patience": patience}
    given: dict[str, Any] = {name: value for name, value in named.items() if value is not None}
    outputs = _Outputs(file.name, mix, report)
    if is_call(file):
        refuse_for_calls(transcript=transcript, asr=asr, speaker=speaker)
        refuse_for_calls(tier=tier, column=column, channels=channels)
        _replay_call(file, model, given, as_json, outputs)
        return
    settings = _DEFAULTS | given
    listener = load(model).listener(**settings)

    with stages_done() as progress:
        options = read_options(tier, channels=channels, column=column)
        words, recording = _read(file, transcript, asr, options, progress)
        if words:
            # Beside the transcript there may also be a recording for each speaker.
            check_outputs(filter(None, [mix]), (source.path for source in words.audio.values()))
        if mix and not recording:
            raise KikiteError(f"--mix needs a recording: give one, with --transcript {file}.")
        outputs.check_mix()
        hearing = hear(
            listener, words, recording, progress, speaker=speaker, with_scores=bool(report)
        )
        with outputs.drafts() as drafts:
            outputs.write(drafts, hearing, settings, progress, {})

    show_notes(hearing.notes)
    if not words:
        show_notes(["For better ones, add --transcript FILE or --asr small."])
    for line in (
        map(_json_line, map(event_record, hearing.events)) if as_json else _text_lines(hearing)
    ):
        typer.echo(line)
    show_notes(f"Wrote {path}." for path in outputs.paths)


@dataclass(frozen=True, slots=True)
class _Outputs:
    title: str
    mix: Path | None
    report: Path | None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.mix, self.report) if path]

    def check_mix(self) -> None:
        from kikite.commands.listen.mix_file import check_replaceable

        if self.mix:
            check_replaceable(self.mix)

    @contextmanager
    def drafts(self) -> Iterator[dict[Path, Path]]:
        """By the path that each is for."""
        from kikite.files.outputs import replacing

        with ExitStack() as stack:
            yield {path: stack.enter_context(replacing(path)) for path in self.paths}

    def write(
        self,
        drafts: Mapping[Path, Path],
        hearing: "Playback",
        settings: Mapping[str, Any],
        progress: "Progress",
        additions: Mapping[str, object],
    ) -> None:
        from kikite.commands.listen.mix_file import write_mix

        if self.mix:
            write_mix(hearing, drafts[self.mix], progress)
        if self.report:
            from kikite.commands.listen.timeline import render

            shown = {name: f"{value}".removesuffix(".0") for name, value in settings.items()}
            page = render(hearing, self.title, shown, progress, additions)
            drafts[self.report].write_bytes(page.encode(errors="replace"))


def _replay_call(
    file: Path, model: str | None, given: Mapping[str, Any], as_json: bool, outputs: _Outputs
) -> None:
    from kikite.calls.call_file import CallFile
    from kikite.commands.listen import call_log
    from kikite.commands.listen.call_playback import hear_call

    outputs.check_mix()
    call = CallFile.open(file)
    settings = {name: getattr(call.opening.options, name) for name in (*_DEFAULTS, "patience")}
    with stages_done() as progress, outputs.drafts() as drafts:
        # Beside a draft, the audio is private, and is cleared away after a kill.
        wav = next((draft.with_name(f"{draft.stem}.heard.wav") for draft in drafts.values()), None)
        heard = hear_call(call, load_named(model) if model else None, given, progress, wav)
        if outputs.mix and not heard.playback.recording:
            raise KikiteError(f"--mix needs audio, and {file} has none.")
        additions = call_log.track_additions(heard)
        outputs.write(drafts, heard.playback, {**settings, **given}, progress, additions)
        for draft in drafts.values():
            draft.chmod(0o600)
    if as_json:
        show_notes(map(call_log.change_line, heard.changes))
    events = (event_record(each) | turn_record(each) for each in heard.playback.events)
    for line in map(_json_line, events) if as_json else call_log.log_lines(heard):
        typer.echo(line)
    show_notes([*heard.playback.notes, *(f"Wrote {path}." for path in outputs.paths)])


def _read(
    file: Path,
    transcript: Path | None,
    asr: str | None,
    options: "ReadOptions",
    progress: "Progress",
) -> "tuple[Transcript | None, Recording | None]":
    from kikite.commands.listen import inputs

    if transcript and asr:
        raise KikiteError("Give either --transcript or --asr, not both.")
    if not (transcript or asr or inputs.is_recording(file)):
        return inputs.read_transcript(file, options), None
    recording = inputs.Recording.open(file)
    if asr:
        return inputs.recognise(recording, asr, progress), recording
    return inputs.read_transcript(transcript, options) if transcript else None, recording


def _json_line(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False)


def _text_lines(hearing: "Playback") -> Iterator[str]:
    from kikite.commands.listen.story import lines

    if not hearing.script.passages:
        yield from (f"{event.time:8.2f} s  {_mark(event)}" for event in hearing.events)
    for line in lines(hearing.script, hearing.events):
        text = "".join(_mark(part) if isinstance(part, Event) else part for part in line.parts)
        yield f"{line.speaker}: {text}" if line.speaker else text


def _mark(event: Event) -> str:
    mark = f"（{event.text}）" if event.text else f"[{event.kind}]"
    return typer.style(mark, fg=_COLOURS.get(event.kind), bold=True)
