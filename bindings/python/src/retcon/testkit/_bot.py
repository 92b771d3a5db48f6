"""A stand-in for a player's whims."""

from retcon._portable import Random

_SHORTEST_TICKS = 4
_LONGEST_TICKS = 20


class Bot:
    """Changes its mind about as often as a person does, and just as the C++ `Bot` does.

    It keeps no state, so what it holds at a tick depends neither on the network nor on which other
    ticks were sampled.
    """

    def __init__(self, seed: int, player: int) -> None:
        self._seed = Random(seed, ~player).next()

    def at(self, tick: int) -> Random:
        """A source to draw an input from. It stays the same for 4 to 20 ticks at a time."""
        number, into = divmod(tick, _SHORTEST_TICKS + _LONGEST_TICKS)
        pair = Random(self._seed, number)
        is_second = into >= pair.between(_SHORTEST_TICKS, _LONGEST_TICKS)
        return Random(pair.next(), int(is_second))
