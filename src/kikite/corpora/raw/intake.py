"""Which recordings need a transcript, where it is kept, and reading it back."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kikite.corpora.conversation import Conversation, ReadOptions
from kikite.corpora.distributions import identify
from kikite.corpora.labelling.trp_rules import BY_FORM
from kikite.corpora.raw.kept_files import KeptFile, read_kept
from kikite.corpora.raw.pairing import RawTalk, find_talks, place_of
from kikite.corpora.reading import NoSpeech, read_file
from kikite.corpora.recordings import Recordings, name_key
from kikite.corpora.selection import some
from kikite.errors import KikiteError, require_extra
from kikite.files.outputs import check_writable

_MAX_REASONS = 5
#: Another format's header may give a length that differs by this much.
_SAME_LENGTH_S = 0.2


@dataclass(frozen=True)
class TranscriptMaker:
    """How recordings that have no transcript get one."""

    #: The Whisper model. If it is named, what another made and nobody corrected is made again.
    asr: str | None = None
    #: Where transcripts are kept. If None, beside their recordings where that is possible.
    folder: str | os.PathLike[str] | None = None
    #: Gets the title of a stage, and how much of it is done.
    on_progress: Callable[[str, float], object] = lambda title, fraction: None


class Intake:
    """The recordings among the files of one `read_all`, and the transcripts made of them."""

    def __init__(self, maker: TranscriptMaker | None, options: ReadOptions) -> None:
        self._maker, self._options = maker, options
        self._recordings: dict[Path, Path] = {}
        #: Unpacked from an archive, so that nothing written beside them would last.
        self._fleeting: set[Path] = set()
        self._own: list[KeptFile] = []

    @property
    def has_work(self) -> bool:
        return bool(self._maker and self._recordings)

    def add(self, recordings: Sequence[Path], lasting: bool) -> None:
        for path in recordings:
            self._recordings.setdefault(path.resolve(), path)
        self._fleeting.update(() if lasting else recordings)

    def set_own_aside(self, files: Sequence[Path]) -> list[Path]:
        """Transcripts that Kikite made are read last, once checked against their recordings."""
        if self.has_work:
            self._own = [kept for file in files if (kept := read_kept(file))]
        aside = {kept.path for kept in self._own}
        return [file for file in files if file not in aside]

    def conversations(
        self, others: Sequence[Conversation], notes: list[str], broken: list[str], silent: list[str]
    ) -> list[Conversation]:
        """Those of the recordings that `others` don't cover. The lists are added to."""
        if not self._maker:
            if self._recordings and not others:
                notes.append("kikite train and kikite evaluate make them from recordings.")
            return []
        covered = _Covered(others)
        unusable: list[str] = []
        found = find_talks([p for p in self._recordings.values() if not covered.has(p)], unusable)
        talks = {
            self._transcript_of(talk, self._maker): talk
            for talk in map(self._named, found)
            if not covered.has_name(talk.paths[0], talk.name)
        }
        self._make_missing(talks, self._maker, bool(others), notes, unusable)
        read = list(self._read(talks, covered, notes, broken, silent))
        more = len(unusable) - _MAX_REASONS
        reasons = [*unusable[:_MAX_REASONS], *[f"... and {more} more recordings."] * (more > 0)]
        if unusable and not (read or others or broken):
            raise KikiteError("\n".join(reasons))
        notes += (f"Left out: {reason}" for reason in reasons)
        return read

    def _named(self, talk: RawTalk) -> RawTalk:
        names = self._options.channels
        if not names or len(talk.paths) > 1:
            return talk
        if len(names) != 2 or len({*map(name_key, names)} - {""}) != 2:
            raise KikiteError(f"--channels must name two speakers for {talk}, as in caller,agent.")
        return replace(talk, speakers=names)

    def _transcript_of(self, talk: RawTalk, maker: TranscriptMaker) -> Path:
        from platformdirs import user_data_path

        beside = talk.paths[0].with_name(f"{talk.name}.eaf")
        if beside.exists():
            return beside
        # Corrections are people's work, so they don't belong in a cache.
        folder = Path(maker.folder or user_data_path("kikite") / "transcripts").expanduser()
        apart = folder / f"{talk.name}.{talk.digest[:8]}.eaf"
        if maker.folder or apart.exists() or talk.paths[0] in self._fleeting:
            return apart
        try:
            check_writable(beside)
        except KikiteError:
            return apart
        return beside

    def _make_missing(
        self,
        talks: dict[Path, RawTalk],
        maker: TranscriptMaker,
        optional: bool,
        notes: list[str],
        unusable: list[str],
    ) -> None:
        due = {}
        for count, (path, talk) in enumerate(talks.items(), 1):
            if not path.exists() or _is_outdated(read_kept(path), talk, maker.asr):
                due[path] = talk
            maker.on_progress("Checking recordings", count / len(talks))
        if not due:
            return
        try:
            require_extra("asr", "faster_whisper")
        except KikiteError as error:
            why = f"No transcript for {some([talk.name for talk in due.values()])}. {error}"
            if not optional:
                raise KikiteError(why) from None
            unusable.append(why)
            return
        from kikite.corpora.raw.recognising import default_asr, recognise_all

        for path in {path.parent: path for path in due}.values():
            check_writable(path)
        asr = maker.asr or default_asr()
        hours = sum(talk.duration_s for talk in due.values()) / 3600
        title = (
            f"Transcribing {hours:.1f} h" if hours >= 1 else f"Transcribing {60 * hours:.0f} min"
        )
        maker.on_progress(title, 0)
        if recognise_all(due, asr, lambda done: maker.on_progress(title, done), unusable):
            notes.append("Resumed a transcription that was stopped.")

    def _read(
        self,
        talks: dict[Path, RawTalk],
        covered: "_Covered",
        notes: list[str],
        broken: list[str],
        silent: list[str],
    ) -> Iterator[Conversation]:
        kept = {path: own for path in talks if (own := read_kept(path))}
        # A recording may have been changed into one that can't be transcribed.
        kept = {p: own for p, own in kept.items() if not _is_outdated(own, talks[p], None)}
        known = {path.resolve() for path in talks}
        names = {name_key(talk.name) for talk in talks.values()}
        strays: list[Path] = []
        replaced: list[Path] = []
        for own in self._own:
            if own.path.resolve() in known:
                continue
            name = own.path.stem.removesuffix(f".{own.origin.digest[:8]}")
            has_other = covered.has_name(own.path, name) or (
                name != own.path.stem and name_key(name) in names
            )
            (replaced if has_other and not own.edited else strays).append(own.path)
        if replaced:
            others = some([path.name for path in replaced])
            notes.append(f"Uncorrected, and not read, as there is another transcript: {others}.")
        if kept:
            notes.append(_describe(kept.values()))
        recordings = Recordings()
        for path in (*kept, *strays):
            try:
                (read,) = read_file(path, self._options, None if path in kept else recordings)
            except NoSpeech:
                silent.append(path.name)
            except KikiteError as error:
                broken.append(str(error))
            else:
                # Whisper leaves out many a full stop, so form decides where there is no mark.
                read = replace(read, trp_source=read.trp_source or BY_FORM)
                yield self._with_audio(read, kept[path], talks[path]) if path in kept else read

    def _with_audio(self, read: Conversation, kept: KeptFile, talk: RawTalk) -> Conversation:
        sides = {speaker: kept.sides[speaker] for speaker in read.speakers if speaker in kept.sides}
        if self._options.channels and len(talk.paths) == 1:
            names = {speaker: talk.speakers[side] for speaker, side in sides.items()}
            said = (replace(u, speaker=names.get(u.speaker, u.speaker)) for u in read.utterances)
            read = replace(read, utterances=tuple(said))
            sides = {names[speaker]: side for speaker, side in sides.items()}
        audio = {
            speaker: replace(talk.sources[side], shared=kept.origin.bleeds)
            for speaker, side in sides.items()
        }
        notes = read.notes
        if kept.origin.digest != talk.digest:
            fate = "It has the same length, and is still used"
            if abs(kept.origin.duration_s - talk.duration_s) > _SAME_LENGTH_S:
                audio, fate = {}, "It has another length, so only the transcript is used"
            notes += (
                f"This corrected file is kept, but its recording has changed. {fate}. To "
                "transcribe the new recording, move the file away.",
            )
        return replace(read, name=talk.name, audio=audio, notes=notes)


class _Covered:
    """The recordings that people's own transcripts are about."""

    def __init__(self, conversations: Sequence[Conversation]) -> None:
        self._places: set[tuple[Path, str]] = set()
        self._untimed: set[str] = set()
        #: A published corpus's other recordings are mixes and videos of the same talks.
        self._everything = False
        for each in conversations:
            # What kikite annotate writes is a copy, and no rival to its original.
            if each.path and not each.path.stem.endswith(".annotated"):
                self._everything |= each.format == "J-CRe3" or bool(identify(each.path))
                names = (each.path.stem, each.name.rpartition("/")[2])
                self._places.update(place_of(each.path, name) for name in names)
                self._places.update(place_of(s.path, s.path.stem) for s in each.audio.values())
                self._places.update(place_of(each.path, Path(name).stem) for name in each.media)
                if not each.timed:
                    self._untimed.update(map(name_key, names))

    def has(self, recording: Path) -> bool:
        return self.has_name(recording, recording.stem)

    def has_name(self, beside: Path, name: str) -> bool:
        return (
            self._everything
            or place_of(beside, name) in self._places
            or name_key(name) in self._untimed
        )


def _is_outdated(kept: KeptFile | None, talk: RawTalk, asr: str | None) -> bool:
    if kept is None or kept.edited:
        return False
    other_model = asr is not None and _size(kept.origin.asr) != _size(asr)
    return other_model or kept.origin.digest != talk.digest


def _size(asr: str) -> str:
    """The same for small and openai/whisper-small."""
    return Path(asr).name.removeprefix("whisper-")


def _describe(kept: Iterable[KeptFile]) -> str:
    kept = list(kept)
    folders = some(list(dict.fromkeys(str(each.path.parent) for each in kept)))
    models = ", ".join(sorted({each.origin.asr for each in kept}))
    return (
        f"Transcripts made from the recordings by {models}: {len(kept)}, of which "
        f"{sum(each.edited for each in kept)} are corrected. They are ELAN files in {folders}. "
        "Correct them there and run again; a corrected file is never overwritten."
    )
