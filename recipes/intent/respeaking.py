"""A drafted reply as someone else might say it: in dialect, more fully, or with fewer particles."""

import random
import re

_END = "(?=$|[/;!?^]|の|ん[でだやじ]|よ|わ|けど|から)"
#: What may change, how often it does, and into what.
_CHANGES = [
    (re.compile(pattern), chance, forms)
    for pattern, chance, forms in [
        (
            f"(?<![捨立建育])てる{_END}",
            0.4,
            ("ている", "ている", "とる", "とる", "ちょる", "てはる"),
        ),
        ("(?<=[っしれいき出え])てま(?=す|せん)", 0.5, ("ていま", "ていま", "ておりま", "とりま")),
        (f"てない{_END}", 0.3, ("ていない", "とらん", "てへん", "てねえ")),
        (f"(?<=[かがたまらわれけきえめ])ない{_END}", 0.15, ("ん", "ん", "へん", "ねえ")),
        ("(?<=[かがたまらわれけきえめ])なくなった", 0.2, ("んようになった", "んくなった")),
        (
            f"(?<=[っしれちけえ])(?<!まし|でし|かっ|だっ|ゃっ|まっ)た{_END}",
            0.2,
            ("てしまった", "ちゃった", "てしもた", "てしもうた"),
        ),
        ("(?<=[一-鿿ァ-ヶ])[がを](?=[一-鿿])", 0.08, ("",)),
    ]
]


def respoken(reply: str, rng: random.Random) -> str:
    for pattern, chance, forms in _CHANGES:
        if rng.random() < chance:
            reply = pattern.sub(rng.choice(forms), reply)
    return reply
