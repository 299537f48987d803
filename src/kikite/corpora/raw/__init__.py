"""Recordings that have no transcript: each side's speech is found, recognised and kept as one."""

from kikite.corpora.raw.intake import Intake, TranscriptMaker

__all__ = ["Intake", "TranscriptMaker"]
