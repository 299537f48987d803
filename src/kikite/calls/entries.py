"""What a recorded call holds. Users keep these files, so a change needs a new format version."""

from typing import Annotated, Literal

import msgspec

from kikite.events import Event
from kikite.text.responses import Register


class _Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    pass


class CallOptions(msgspec.Struct, frozen=True):
    """A listener's options. Of `review`, only whether there was one."""

    profile: str
    register: Register
    frequency: float
    patience: float
    timeout_s: float | None
    early: bool
    urgent: tuple[str, ...]
    hold_s: float
    review: bool


class ModelId(msgspec.Struct, frozen=True):
    #: None for the bundled model.
    folder: str | None
    digest: str


class CallOpening(_Entry, frozen=True, tag="opening"):
    #: Random, so that it tells calls apart and says nothing of them.
    id: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{1,64}\Z")]
    #: ISO 8601, in UTC.
    started: str
    release: str
    model: ModelId
    sample_rate: int | None
    options: CallOptions


class Reviewed(msgspec.Struct, frozen=True):
    """The response that `review` was shown, and what it answered."""

    time: float
    offered: str
    answer: str | None


class Step(_Entry, frozen=True, kw_only=True):
    """One call to the listener, and what came of it."""

    events: tuple[Event, ...] = ()
    reviews: tuple[Reviewed, ...] = ()


class AudioStep(Step, frozen=True, tag="audio"):
    """Its samples follow it, little-endian."""

    form: Literal["int16", "float32"] = "int16"


class TextStep(Step, frozen=True, tag="text"):
    text: str
    final: bool = False
    until: float | None = None


class AwaitStep(Step, frozen=True, tag="await_words"):
    until: float


class VoiceStep(Step, frozen=True, tag="voice"):
    speaking: bool


class AgentStep(Step, frozen=True, tag="agent"):
    speaking: bool
    text: str = ""
    expect: str | None = None


class AdvanceStep(Step, frozen=True, tag="advance"):
    seconds: float


class ConfigureStep(Step, frozen=True, tag="configure"):
    options: CallOptions


class EndTurnStep(Step, frozen=True, tag="end_turn"):
    pass


class ClearTurnStep(Step, frozen=True, tag="clear_turn"):
    pass


class CloseStep(Step, frozen=True, tag="close"):
    pass


#: Why the rest of a call is missing. A reader gives "unfinished" for a file with no `CallEnd`.
Loss = Literal["slow_disk", "write_failed", "unfinished"]
LOSSES: dict[Loss, str] = {
    "slow_disk": "the disk did not keep up",
    "write_failed": "the file could not be written to, as on a full disk",
    "unfinished": "the call is still going on, or its program was killed",
}


class CallEnd(_Entry, frozen=True, tag="end"):
    lost: Loss | None = None


Entry = (
    CallOpening
    | AudioStep
    | TextStep
    | AwaitStep
    | VoiceStep
    | AgentStep
    | AdvanceStep
    | ConfigureStep
    | EndTurnStep
    | ClearTurnStep
    | CloseStep
    | CallEnd
)
