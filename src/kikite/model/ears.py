"""The acoustic part: a network that embeds the end of the speech, and a linear head on it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE
from kikite.audio.spectrum import power_spectra, samples_for
from kikite.errors import KikiteError
from kikite.folder import CARD, ClassWeights, Count, Profiles, read_stored, write_stored
from kikite.model.fusion import Fusion
from kikite.scores import Scores, probability_of, scores_of

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

NETWORK_FILE = "network.onnx"
_HEAD_FILE = "head.npz"
_SETTINGS_FILE = "settings.json"

#: The ears judge a pause this far into it.
HEARD_INTO_PAUSE_S = 0.1
#: The head's columns: the three timing classes, TRP, then take for each profile.
TRP_COLUMN, FIRST_TAKE_COLUMN = 3, 4


@dataclass(frozen=True)
class EarSettings:
    #: Rows of the spectrum that the network hears, each 10 ms.
    rows: Count
    profiles: Profiles
    #: The thresholds that suit the head's own timing outputs.
    class_weights: ClassWeights
    fusion: Fusion

    def take_column(self, profile: str) -> int:
        return FIRST_TAKE_COLUMN + (self.profiles.index(profile) if profile in self.profiles else 0)


@dataclass(frozen=True, eq=False)
class Ears:
    """Immutable, and safe to call from any thread."""

    session: "InferenceSession"
    settings: EarSettings
    #: A row for each value of the embedding.
    head: NDArray[np.float32]

    @property
    def audio_s(self) -> float:
        return samples_for(self.settings.rows) / RATE

    def embed(self, audio: NDArray[np.float32]) -> NDArray[np.float32]:
        """Its last value is always 1, for the head's bias."""
        power = power_spectra(audio, self.settings.rows)
        return np.append(self.session.run(None, {"power": power[None]})[0], np.float32(1))

    def read(
        self, embedding: NDArray[np.float32], profile: str, class_weights: ClassWeights
    ) -> Scores:
        """The timing classes are rescaled, so that `class_weights` decide as the head's own do."""
        logits = embedding @ self.head
        timing = np.exp(logits[:TRP_COLUMN] - logits[:TRP_COLUMN].max())
        timing = timing * self.settings.class_weights / class_weights
        return scores_of(
            (timing / timing.sum()).tolist(),
            probability_of(float(logits[TRP_COLUMN])),
            probability_of(float(logits[self.settings.take_column(profile)])),
            class_weights,
        )

    def save_beside_network(self, folder: Path, card: str) -> None:
        np.savez(folder / _HEAD_FILE, head=self.head.astype(np.float32))
        write_stored(self.settings, folder / _SETTINGS_FILE)
        (folder / CARD).write_text(card, encoding="utf-8")


def open_ears(folder: Path) -> Ears:
    from kikite.runtime import open_session

    settings = read_stored(EarSettings, folder / _SETTINGS_FILE)
    session = open_session(folder / NETWORK_FILE)
    try:
        with (folder / _HEAD_FILE).open("rb") as file:
            head = np.load(file, allow_pickle=False)["head"].astype(np.float32)
    except (OSError, ValueError, LookupError, EOFError, BadZipFile) as error:
        raise KikiteError(f"{folder / _HEAD_FILE} is missing or damaged.") from error
    (heard,), (embedding,) = session.get_inputs(), session.get_outputs()
    shape = (embedding.shape[-1] + 1, FIRST_TAKE_COLUMN + len(settings.profiles))
    if heard.shape[1] != settings.rows or head.shape != shape:
        raise KikiteError(f"The network, head and settings in {folder} don't belong together.")
    return Ears(session, settings, head)
