"""Which recordings need a transcript, and where it is kept."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from kikite.corpora.conversation import Conversation, ReadOptions
from kikite.corpora.raw.claims import Claims
from kikite.corpora.raw.kept_files import KeptFile, read_kept
from kikite.corpora.raw.pairing import RawTalk, find_talks, place_of
from kikite.corpora.raw.read_back import read_back
from kikite.corpora.reading import NoSpeech, read_file
from kikite.corpora.recordings import Recordings, name_key
from kikite.corpora.selection import some
from kikite.errors import KikiteError, require_extra
from kikite.files.outputs import check_writable

_MAX_REASONS = 5


@dataclass(frozen=True)
class TranscriptMaker:
    """How recordings that have no transcript get one."""

    #: The Whisper model. If it is named, what another made and nobody corrected is made again.
    asr: str | None = None
    #: Where transcripts are kept. If None, beside their recordings where that is possible.
    folder: str | PathLike[str] | None = None
    #: Gets the title of a stage, and how much of it is done.
    on_progress: Callable[[str, float], object] = lambda title, fraction: None


class Intake:
    """The recordings among the files of one `read_all`, and the transcripts made of them."""

    def __init__(self, maker: TranscriptMaker, options: ReadOptions, notes: list[str]) -> None:
        self._maker, self._options, self._notes = maker, options, notes
        self._roots: list[Path] = []
        self._recordings: dict[Path, Path] = {}
        #: Unpacked from an archive, so that nothing written beside them would last.
        self._fleeting: set[Path] = set()
        #: The transcripts among the files: Kikite's own, by their recordings' digests; and all.
        self._own: dict[str, list[KeptFile]] = {}
        self._listed: set[Path] = set()
        self._unusable: list[str] = []

    @property
    def has_more(self) -> bool:
        return bool(self._recordings or self._own)

    def add(self, root: Path, recordings: Sequence[Path], lasting: bool) -> None:
        self._roots.append(root)
        for path in recordings:
            self._recordings.setdefault(path.resolve(), path)
        self._fleeting.update(() if lasting else recordings)

    def set_own_aside(self, files: Sequence[Path]) -> Iterator[Path]:
        """Transcripts that Kikite made are read last, once checked against their recordings."""
        for file in files:
            self._listed.add(file.resolve())
            if kept := read_kept(file):
                self._own.setdefault(kept.origin.digest, []).append(kept)
            else:
                yield file

    def conversations(
        self, others: Sequence[Conversation], broken: list[str], silent: list[str]
    ) -> list[Conversation]:
        """Those that `others` don't cover. Transcripts that give none join the two lists."""
        claims = Claims(others, self._roots)
        talks = self._unclaimed(claims)
        self._make_missing(talks, optional=bool(others))
        conversations = []
        for path, kept, talk in self._transcripts(talks, claims):
            try:
                if kept:
                    conversations.append(read_back(kept, talk, self._options))
                else:
                    conversations += read_file(path, self._options, Recordings())
            except NoSpeech:
                silent.append(path.name)
            except KikiteError as error:
                broken.append(str(error))
        more = len(self._unusable) - _MAX_REASONS
        reasons = self._unusable[:_MAX_REASONS] + [f"... and {more} more."] * (more > 0)
        if reasons and not (conversations or others or broken):
            raise KikiteError("\n".join(reasons))
        self._notes += (f"Left out: {reason}" for reason in reasons)
        return conversations

    def _unclaimed(self, claims: Claims) -> dict[Path, RawTalk]:
        """By where each one's transcript is, or will be."""
        free = [path for path in self._recordings.values() if not claims.cover(path, path.stem)]
        talks, unattached = {}, []
        for count, talk in enumerate(found := find_talks(free, self._unusable), 1):
            if claims.cover(talk.paths[0], talk.name):
                continue
            if claims.cover_from_afar(talk.name):
                unattached.append(talk.name)
            else:
                talks[self._transcript_of(talk)] = self._named(talk)
            self._maker.on_progress("Finding transcripts", count / len(found))
        if unattached:
            self._notes.append(
                f"Not used, as a transcript of that name is in another folder: {some(unattached)}. "
                "Put each recording beside its transcript."
            )
        return talks

    def _named(self, talk: RawTalk) -> RawTalk:
        names = self._options.channels
        if not names or len(talk.paths) > 1:
            return talk
        if len(names) != 2 or len({*map(name_key, names)} - {""}) != 2:
            raise KikiteError(f"--channels must name two speakers for {talk}, as in caller,agent.")
        return replace(talk, speakers=names)

    def _transcript_of(self, talk: RawTalk) -> Path:
        from platformdirs import user_data_path

        beside = talk.paths[0].with_name(f"{talk.name}.eaf")
        if beside.exists():
            return beside
        # The recording may have been moved or renamed, and its corrections go with it.
        if own := self._own.get(talk.digest):
            return max(own, key=lambda kept: (kept.edited, kept.origin.talk == talk.name)).path
        # Corrections are people's work, so they don't belong in a cache.
        folder = Path(self._maker.folder or user_data_path("kikite") / "transcripts").expanduser()
        apart = folder / f"{talk.name}.{talk.digest[:8]}.eaf"
        if self._maker.folder or apart.exists() or talk.paths[0] in self._fleeting:
            return apart
        try:
            check_writable(beside)
        except KikiteError:
            return apart
        return beside

    def _make_missing(self, talks: Mapping[Path, RawTalk], optional: bool) -> None:
        due = {}
        for count, (path, talk) in enumerate(talks.items(), 1):
            if not path.exists() or _is_outdated(read_kept(path), talk, self._maker.asr):
                due[path] = talk
            self._maker.on_progress("Checking recordings", count / len(talks))
        if not due:
            return
        try:
            self._transcribe(due)
        except KikiteError as error:
            # People's own transcripts stay usable on a machine that has no Whisper.
            if not optional or self._maker.asr:
                raise
            missing = some([talk.name for talk in due.values()])
            self._unusable.append(f"No transcript for {missing}. {error}")

    def _transcribe(self, due: Mapping[Path, RawTalk]) -> None:
        require_extra("asr", "faster_whisper")
        from kikite.corpora.raw.recognising import recognise_all

        for path in {path.parent: path for path in due}.values():
            check_writable(path)
        minutes = math.ceil(sum(talk.duration_s for talk in due.values()) / 60)
        length = f"{minutes} min" if minutes < 120 else f"{minutes / 60:.0f} h"
        report = partial(self._maker.on_progress, f"Transcribing {length}")
        report(0)
        if recognise_all(due, self._maker.asr, report, self._unusable):
            self._notes.append("Resumed a transcription that was stopped.")

    def _transcripts(
        self, talks: Mapping[Path, RawTalk], claims: Claims
    ) -> Iterator[tuple[Path, KeptFile | None, RawTalk | None]]:
        made = []
        for path, talk in talks.items():
            kept = read_kept(path)
            # An outdated one's recording has become one that can't be transcribed.
            if kept and not _is_outdated(kept, talk, None):
                made.append(kept)
                yield path, kept, talk
            elif not kept and path.exists() and path.resolve() not in self._listed:
                yield path, None, talk
        self._notes += [_describe(made)] if made else []
        yield from ((kept.path, kept, None) for kept in self._strays(talks, claims))

    def _strays(self, talks: Mapping[Path, RawTalk], claims: Claims) -> Iterator[KeptFile]:
        """Kikite's transcripts that are no talk's, but for uncorrected ones that have a rival."""
        used = {path.resolve() for path in talks}
        names = {name_key(talk.name) for talk in talks.values()}
        recorded = {place_of(path, path.stem) for path in self._recordings.values()}
        passed = []
        for kept in (kept for own in self._own.values() for kept in own):
            if kept.path.resolve() in used:
                continue
            name = kept.origin.talk
            superseded = place_of(kept.path, name) in recorded or claims.cover(kept.path, name)
            if kept.edited or not (
                superseded or (kept.path.stem != name and name_key(name) in names)
            ):
                yield kept
            else:
                passed.append(kept.path.name)
        if passed:
            self._notes.append(
                "Not read, as they are uncorrected, and their recordings have changed or have "
                f"another transcript: {some(passed)}."
            )


def _is_outdated(kept: KeptFile | None, talk: RawTalk, asr: str | None) -> bool:
    if kept is None or kept.edited:
        return False
    other_model = asr is not None and _size(kept.origin.asr) != _size(asr)
    return other_model or kept.origin.digest != talk.digest


def _size(asr: str) -> str:
    """The same for small and openai/whisper-small."""
    return Path(asr).name.removeprefix("whisper-")


def _describe(made: Collection[KeptFile]) -> str:
    folders = some(list(dict.fromkeys(str(each.path.parent) for each in made)))
    models = ", ".join(sorted({each.origin.asr for each in made}))
    return (
        f"Transcripts made from the recordings, with the words and errors of {models}: "
        f"{len(made)}, of which corrected: {sum(each.edited for each in made)}. They are ELAN "
        f"files in {folders}. Correct them and run again; a corrected file is never overwritten."
    )
