"""Any one file, read by the reader of its format."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from kikite.corpora.conversation import INFERRED, Conversation, ReadOptions, Utterance
from kikite.corpora.distributions import CALLHOME, identify, is_transcript, people_of
from kikite.corpora.readers.callhome import without_ldc_symbols
from kikite.corpora.readers.cejc import refuse_word_list, with_pause_times
from kikite.corpora.readers.chat import read_chat
from kikite.corpora.readers.common import Unreadable, fold, read_xml
from kikite.corpora.readers.csj import read_csj_xml
from kikite.corpora.readers.elan import read_elan
from kikite.corpora.readers.jcre3 import with_gold_bunsetsu
from kikite.corpora.readers.jsonfiles import read_json
from kikite.corpora.readers.maptask import FILE_NAME as MAPTASK_FILE
from kikite.corpora.readers.maptask import read_maptask
from kikite.corpora.readers.plain_text import read_lines, read_timed_text
from kikite.corpora.readers.subtitles import is_subtitles, read_subtitles
from kikite.corpora.readers.tables import is_table, read_table, read_workbook
from kikite.corpora.readers.textgrid import read_textgrid
from kikite.corpora.readers.treebanks import is_knp, read_conllu, read_knp
from kikite.corpora.recordings import Recordings
from kikite.corpora.tags import has_words
from kikite.errors import KikiteError
from kikite.files.decoding import read_text

#: Richest first: of two files with the same conversation, the earlier kind is read.
SUFFIXES = (
    *(".eaf", ".textgrid", ".cha", ".xml", ".json", ".jsonl", ".ndjson", ".xlsx", ".csv", ".tsv"),
    *(".vtt", ".srt", ".knp", ".conllu", ".trn", ".txt"),
)


class NoSpeech(KikiteError):
    """The file is sound, but nobody says anything in it."""


def read(path: str | PathLike[str], options: ReadOptions = INFERRED) -> Conversation:
    """The conversation in a transcript file, with the recording beside it if there is one."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise KikiteError(f"{path} is a folder. Give one file, or use kikite.corpora.read_all.")
    conversations = read_file(path, options, Recordings(options.channels))
    if len(conversations) > 1:
        raise KikiteError(
            f"{path} holds {len(conversations)} conversations. Use kikite.corpora.read_all."
        )
    return conversations[0]


def kind_of(path: Path) -> str:
    """Its suffix. Lhotse packs its manifests, so that of a.jsonl.gz is .jsonl."""
    name = path.name.lower()
    return Path(name.removesuffix(".gz") if ".json" in name else name).suffix


def read_file(
    path: Path, options: ReadOptions, recordings: Recordings | None
) -> list[Conversation]:
    """Never empty: a file without speech is an error."""
    if not path.is_file():
        raise KikiteError(f"There is no file at {path}.")
    try:
        conversations = [_tidy(each, path) for each in _parse(path, options)]
        conversations = [
            with_pause_times(with_gold_bunsetsu(each, path), path)
            for each in conversations
            if each.utterances
        ]
    except Unreadable as error:
        raise KikiteError(f"{path}: {error}") from error
    if not conversations:
        raise NoSpeech(f"{path}: it has no utterances.")
    return [recordings.attach(each, path) if recordings else each for each in conversations]


def _parse(path: Path, options: ReadOptions) -> list[Conversation]:
    suffix = kind_of(path)
    name = path.name[: path.name.lower().rfind(suffix)]
    if suffix in (".xls", ".xlsm", ".ods", ".numbers"):
        raise Unreadable("save it as .xlsx or CSV first.")
    if suffix not in SUFFIXES:
        raise Unreadable(f"Kikite reads {', '.join(SUFFIXES)} files, and this is none of them.")
    if maptask := MAPTASK_FILE.fullmatch(path.name):
        return [read_maptask(path, maptask[1])]
    refuse_word_list(path)
    if suffix in (".eaf", ".xml"):
        root = read_xml(path)
        return [read_csj_xml(root, name) if root.tag == "Talk" else read_elan(root, name, options)]
    if suffix == ".xlsx":
        return read_workbook(path, options)
    text = read_text(path)
    if not text.strip():
        raise Unreadable("it is empty.")
    match suffix:
        case ".textgrid":
            return [read_textgrid(text, name, options)]
        case ".cha":
            return [read_chat(text, name)]
        case ".json" | ".jsonl" | ".ndjson":
            return read_json(text, name, options)
        case ".srt" | ".vtt":
            return [read_subtitles(text, name)]
        case ".knp":
            return [read_knp(text, name)]
        case ".conllu":
            return [read_conllu(text, name)]
        case ".txt" | ".trn":
            return _parse_text(text, name, options)
        case ".tsv" if (talk := identify(path)) and talk[0] is CALLHOME:
            text = without_ldc_symbols(text)
    return read_table(text, name, options)


def _parse_text(text: str, name: str, options: ReadOptions) -> list[Conversation]:
    """The suffix says nothing of the layout."""
    if is_subtitles(text):
        return [read_subtitles(text, name)]
    if is_knp(text):
        return [read_knp(text, name)]
    if is_table(text, options):
        # Chiba and CallHome are no tables, even with tabs between their fields.
        timed = None if options.columns else read_timed_text(text, name)
        return [timed] if timed else read_table(text, name, options)
    return [read_lines(text, name)]


def _tidy(conversation: Conversation, path: Path) -> Conversation:
    """In order of time, without what held only tags. An untimed line stays after the one above."""
    placed: list[tuple[float, Utterance]] = []
    clock = 0.0
    spellings: dict[str, str] = {}
    for utterance in conversation.utterances:
        clock = clock if utterance.start is None else utterance.start
        # Ａ and A are one speaker.
        speaker = spellings.setdefault(fold(utterance.speaker), utterance.speaker)
        if speaker != utterance.speaker:
            utterance = replace(utterance, speaker=speaker)
        if has_words(utterance.text):
            placed.append((clock, utterance))
    utterances = tuple(each for _, each in sorted(placed, key=lambda pair: pair[0]))
    notes = conversation.notes
    untimed = sum(not utterance.timed for utterance in utterances)
    if untimed and (untimed < len(utterances) or conversation.format == "CHAT"):
        notes += (f"{untimed} of {len(utterances)} utterances have no times.",)
    people = conversation.people or people_of(path, list(spellings.values()))
    together = conversation.together or is_transcript(path)
    return replace(
        conversation,
        utterances=utterances,
        path=path,
        people=people,
        together=together,
        notes=notes,
    )
