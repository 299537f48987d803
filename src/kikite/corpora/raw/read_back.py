"""A kept transcript as a conversation, with the recording that it was made from."""

from dataclasses import replace

from kikite.corpora.conversation import INFERRED, Conversation, ReadOptions
from kikite.corpora.labelling.trp_rules import BY_FORM
from kikite.corpora.raw.kept_files import KeptFile
from kikite.corpora.raw.pairing import RawTalk
from kikite.corpora.raw.stretches import sounds_like
from kikite.corpora.reading import read_file
from kikite.corpora.recordings import Recordings


def read_back(kept: KeptFile, talk: RawTalk | None, options: ReadOptions) -> Conversation:
    """Without its `talk`, the recording is looked for as any transcript's is."""
    # The options for tiers are about other files, unless someone has added tiers to this one.
    chosen = options if kept.edited else INFERRED
    if not kept.edited or options.tiers:
        chosen = replace(chosen, tiers=kept.tiers)
    (read,) = read_file(kept.path, chosen, None if talk else Recordings())
    # Whisper leaves out many a full stop, so form decides where there is no mark.
    read = replace(read, trp_source=read.trp_source or BY_FORM)
    if talk is None:
        return read
    sides = {speaker: kept.sides[speaker] for speaker in read.speakers if speaker in kept.sides}
    if options.channels and len(talk.paths) == 1:
        names = {speaker: talk.speakers[side] for speaker, side in sides.items()}
        said = (replace(u, speaker=names.get(u.speaker, u.speaker)) for u in read.utterances)
        read = replace(read, utterances=tuple(said))
        sides = {names[speaker]: side for speaker, side in sides.items()}
    if kept.origin.digest != talk.digest and not sounds_like(talk, kept.origin.outline):
        note = (
            "It is corrected, and its recording has changed since, so it is read without one. To "
            "transcribe the new recording, move this file away."
        )
        return replace(read, name=talk.name, notes=(*read.notes, note))
    shared = kept.origin.bleeds
    audio = {name: replace(talk.sources[side], shared=shared) for name, side in sides.items()}
    return replace(read, name=talk.name, audio=audio)
