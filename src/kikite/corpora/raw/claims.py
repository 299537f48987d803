"""The recordings that people's own transcripts are about, and that therefore need none."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from kikite.corpora.conversation import Conversation
from kikite.corpora.distributions import identify
from kikite.corpora.raw.pairing import place_of
from kikite.corpora.recordings import name_key


class Claims:
    """`roots` are the folders that the `conversations` were looked for in."""

    def __init__(self, conversations: Iterable[Conversation], roots: Sequence[Path]) -> None:
        self._places: set[tuple[Path, str]] = set()
        self._without_audio: set[str] = set()
        #: A published corpus's other recordings are mixes and videos of the same talks.
        self._corpora: set[Path] = set()
        for each in conversations:
            # What kikite annotate writes is a copy, and no rival to its original.
            if not (path := each.path) or path.stem.endswith(".annotated"):
                continue
            names = (path.stem, each.name.rpartition("/")[2], *(Path(m).stem for m in each.media))
            self._places.update(place_of(path, name) for name in names)
            self._places.update(place_of(own.path, own.path.stem) for own in each.audio.values())
            if not each.audio:
                self._without_audio.update(map(name_key, names))
            if each.format == "J-CRe3" or identify(path):
                self._corpora.update(root for root in roots if path.is_relative_to(root))

    def cover(self, file: Path, name: str) -> bool:
        """Whether the conversation `name`, in the folder of `file`, has a transcript."""
        return place_of(file, name) in self._places or any(map(file.is_relative_to, self._corpora))

    def cover_from_afar(self, name: str) -> bool:
        """A second transcript could put one conversation in two splits."""
        return name_key(name) in self._without_audio
