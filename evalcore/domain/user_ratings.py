"""What the ratings that users gave a run's answers mean."""

from dataclasses import dataclass
from typing import Literal

from evalcore.domain.messages import Message

Opinion = Literal["down", "up"]

# The top of each scale that products use, with its middle.
_MIDDLES = {1: 0.5, 5: 3, 10: 5.5}


@dataclass(frozen=True, slots=True)
class RatingScale:
    """No export says what its scale is, so that is told from the lowest and the highest rating."""

    lowest: float
    highest: float

    @property
    def middle(self) -> float:
        """A rating below this is a dislike, and one above it a like."""
        if self.lowest < 0:
            return 0
        return next((middle for top, middle in _MIDDLES.items() if self.highest <= top), 50)

    @property
    def is_thumbs(self) -> bool:
        return {self.lowest, self.highest} <= {-1, 0, 1}

    def opinion_name(self, opinion: Opinion) -> Message:
        if self.is_thumbs:
            return Message("▲ Thumbs up") if opinion == "up" else Message("▼ Thumbs down")
        if opinion == "up":
            return Message("▲ Rated over {middle:g}", middle=self.middle)
        return Message("▼ Rated under {middle:g}", middle=self.middle)

    def shown(self, rating: float) -> Message:
        opinion: Opinion = "up" if rating > self.middle else "down"
        if self.is_thumbs and rating != self.middle and rating % 1 == 0:
            return self.opinion_name(opinion)
        sign = "" if rating == self.middle else {"up": "▲ ", "down": "▼ "}[opinion]
        return Message("{text}", text=f"{sign}{rating:g}")
