"""How users' column names and levels appear on a card."""

import json
import re
from collections import Counter
from collections.abc import Iterable

_RANK_PREFIX = re.compile(r"^[a-zA-Z](?:_\d+)?__")


def quoted(text: str, special: str = "") -> str:
    """`text` as it is, or in quotes if it would otherwise blur into the card's own syntax."""
    plain = text and text.isprintable() and text == text.strip() and not text.startswith('"')
    if plain and not any(character in text for character in special):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


def short_names(columns: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """Shorten each lineage to its last named rank, unless another column would look the same."""
    wanted = set(columns)
    short = {name: _last_rank(name) for name in wanted.union(others)}
    uses = Counter(short.values())
    return {name: quoted(short[name] if uses[short[name]] == 1 else name) for name in wanted}


def _last_rank(name: str) -> str:
    ranks = [rank.strip(' "') for rank in re.split(r"[|;]", name)]
    if not all(_RANK_PREFIX.match(rank) for rank in ranks if rank):
        return name
    named = [rank for rank in ranks if _RANK_PREFIX.sub("", rank)]
    if not named:
        return name
    # A bare species epithet such as "s__coli" means nothing without its genus.
    return " ".join(named[-2:]) if _RANK_PREFIX.sub("", named[-1])[0].islower() else named[-1]
