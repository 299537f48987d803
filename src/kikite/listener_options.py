"""What a builder may choose for a listener, at its start or in mid-call."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from math import inf, isfinite
from numbers import Real
from typing import Any

import numpy as np

from kikite.errors import KikiteError
from kikite.policy.learnt_pace import TraitWeights
from kikite.policy.profiles import HOLD_S, PACES, Pace
from kikite.policy.scheduling import Review
from kikite.scores import Scorer
from kikite.text.responses import Register, check_register
from kikite.text.urgency import urgent_phrases


@dataclass(frozen=True, slots=True)
class ListenerOptions:
    """See `Model.listener`. Only the profile is left for the model to check."""

    profile: str = "chat"
    register: Register = "polite"
    frequency: float = 1.0
    patience: float = 1.0
    timeout_s: float | None = None
    early: bool = False
    urgent: Iterable[str] = ()
    hold_s: float = HOLD_S
    review: Review | None = None

    def __post_init__(self) -> None:
        check_register(self.register)
        check_flag("early", self.early)
        for name in ("frequency", "patience", "hold_s"):
            amount(name, getattr(self, name))
        if not self.patience:
            raise KikiteError("patience must be more than 0.")
        if self.timeout_s is not None:
            amount("timeout_s", self.timeout_s)
        if self.review is not None and not callable(self.review):
            raise KikiteError(f"review must be a function, not {type(self.review).__name__}.")
        object.__setattr__(
            self, "urgent", urgent_phrases(() if self.urgent is None else self.urgent)
        )

    def named(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def changed(self, **changes: Any) -> "ListenerOptions":
        names = list(self.named())
        if unknown := [name for name in changes if name not in names]:
            raise KikiteError(f"{unknown[0]} can't be changed. These can: {', '.join(names)}.")
        return replace(self, **changes)

    def pace(self, model: Scorer) -> Pace:
        weights = model.paces.get(self.profile)
        return replace(
            PACES.get(self.profile, PACES["chat"]),
            frequency=float(self.frequency),
            patience=float(self.patience),
            timeout_s=inf if self.timeout_s is None else float(self.timeout_s),
            early=bool(self.early),
            hold_s=float(self.hold_s),
            learnt=TraitWeights(weights) if weights else None,
        )


def amount(name: str, value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise KikiteError(f"{name} must be a number, not {type(value).__name__}.")
    try:
        number = float(value)
    except OverflowError:
        number = inf if value > 0 else -inf
    if not isfinite(number) or number < 0:
        raise KikiteError(f"{name} must be finite and not negative, but is {number:g}.")
    return number


def check_flag(name: str, flag: bool) -> None:
    if not isinstance(flag, int | np.bool_ | np.integer):
        raise KikiteError(f"{name} must be True or False, not {type(flag).__name__}.")
