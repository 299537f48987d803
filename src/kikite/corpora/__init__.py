"""Conversations, read from files and labelled."""

from kikite.corpora.conversation import AudioSource, Conversation, ReadOptions, Utterance
from kikite.corpora.dataset import Dataset, load_dataset
from kikite.corpora.folders import Corpus, read_all
from kikite.corpora.labelling.labelled_turns import Point, TimedIpu, Turn
from kikite.corpora.labelling.labels import Labels, label
from kikite.corpora.labelling.party import Party
from kikite.corpora.raw import TranscriptMaker
from kikite.corpora.reading import read
from kikite.corpora.splits import Splits, split
from kikite.word import Word

__all__ = [
    "AudioSource",
    "Conversation",
    "Corpus",
    "Dataset",
    "Labels",
    "Party",
    "Point",
    "ReadOptions",
    "Splits",
    "TimedIpu",
    "TranscriptMaker",
    "Turn",
    "Utterance",
    "Word",
    "label",
    "load_dataset",
    "read",
    "read_all",
    "split",
]
