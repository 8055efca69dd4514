"""Setting a page's picture upright, and finding its text and its ruled lines.

It runs in a `ChildProcess`, and replies with the fields of a `Scan`.
"""

import functools
import math
import os
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

# Memory grows with the picture, so it is read in strips that share more than a line.
_STRIP, _SHARED = 1200, 200
_SURE = 0.9
_LEAST_SCORE = 0.5


class _Line(NamedTuple):
    text: str
    top: float
    bottom: float
    edges: tuple[tuple[float, float], ...]
    score: float


def reply(picture: Image.Image) -> tuple[str, Any]:
    try:
        return "done", _scan(picture)
    except Exception as error:
        return "failed", (str(error).strip() or type(error).__name__).splitlines()[-1]


@functools.cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Reading one line at a time takes the least memory, and pads no line to another's length.
    settings = {"Global.log_level": "error", "Global.text_score": 0.0, "Rec.rec_batch_num": 1}
    # The other local models follow this variable by themselves.
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        settings["EngineConfig.onnxruntime.intra_op_num_threads"] = int(threads)
    return RapidOCR(params=settings)


def _scan(picture: Image.Image) -> tuple[Any, ...]:
    """A page that is upside down reads badly, so each likely way is tried until one reads well."""
    best: tuple[float, float, Image.Image, list[_Line]] = (-1.0, 0.0, picture, [])
    for turn in _likely_turns(picture):
        upright = picture.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        lines = list(_lines(upright))
        score = fmean(each.score for each in lines) if lines else 0.0
        best = max(best, (score, turn, upright, lines), key=lambda each: each[0])
        if score >= _SURE:
            break
    _, turn, upright, lines = best
    lines = [each for each in lines if each.score >= _LEAST_SCORE]
    rules = list(_rules(upright, lines)) if lines else []
    return [each[:-1] for each in lines], rules, turn, upright.height


def _likely_turns(picture: Image.Image) -> list[float]:
    """Degrees anticlockwise, from the slope of the lines of text in a small copy."""
    small = picture.crop((0, 0, picture.width, min(picture.height, 2 * picture.width)))
    small.thumbnail((1100, 1100))
    boxes = _engine()(small, use_det=True, use_cls=False, use_rec=False).boxes
    sides = [
        max(box[1] - box[0], box[3] - box[0], key=lambda side: math.hypot(*side))
        for box in (() if boxes is None else boxes)
    ]
    slopes = [(math.hypot(*side), math.degrees(math.atan2(side[1], side[0]))) for side in sides]
    longest = [slope for _, slope in sorted(slopes, reverse=True)[: len(slopes) // 4 + 1]] or [0]
    skew = _skew(small, near=median((slope + 45) % 90 - 45 for slope in longest))
    is_sideways = median(map(abs, longest)) > 45
    return [skew + quarter for quarter in ((90, 270, 0) if is_sideways else (0, 180))]


def _skew(picture: Image.Image, near: float) -> float:
    """The turn at which the ink gathers most sharply into rows and columns."""
    ys, xs = np.nonzero(_ink(picture))

    def sharpness(degrees: float) -> float:
        sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        axes = ys * cosine - xs * sine, xs * cosine + ys * sine
        return sum(float((np.bincount((a - a.min()).round().astype(int)) ** 2).sum()) for a in axes)

    tenths = range(round(10 * near) - 30, round(10 * near) + 31)
    return max((each / 10 for each in sorted(tenths, key=abs)), key=sharpness) if len(xs) else 0.0


def _ink(picture: Image.Image) -> Any:
    """Where the picture is darker than its surroundings, whatever the light."""
    grey = np.asarray(picture.convert("L"))
    return cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 10)


def _lines(picture: Image.Image) -> Iterator[_Line]:
    length = max(1, picture.height - _SHARED)
    tops = range(0, length, math.ceil(length / math.ceil(length / (_STRIP - _SHARED))))
    for top in tops:
        bottom = min(picture.height, top + tops.step + _SHARED)
        found = _engine()(
            picture.crop((0, top, picture.width, bottom)),
            use_cls=False,
            use_rec=True,
            return_word_box=True,
            return_single_char_box=True,
        )
        # A line that two strips hold belongs to the one whose edge is further from it.
        first = top + _SHARED / 2 if top else -math.inf
        last = bottom - _SHARED / 2 if top != tops[-1] else math.inf
        for n, text in enumerate(getattr(found, "txts", None) or ()):
            box = found.boxes[n] + (0, top)
            letters = found.word_results[n] if n < len(found.word_results) else ()
            upper, lower = round(float(box[:2, 1].mean())), round(float(box[2:, 1].mean()))
            if first <= (upper + lower) / 2 < last:
                yield _Line(text.strip(), upper, lower, _edges(text, box, letters), found.scores[n])


def _edges(text: str, box: Any, letters: Any) -> tuple[tuple[float, float], ...]:
    """Where each character is. They share the box evenly if the engine has not placed each."""
    count = len("".join(text.split()))
    placed = [each[2] for each in letters or () if each and each[0].strip() and each[2]]
    if len(placed) == count:
        return tuple((int(corners[0][0]), int(corners[1][0])) for corners in placed)
    xs = np.linspace(box[0][0], box[1][0], count + 1).round().tolist()
    return tuple(pairwise(xs))


def _rules(picture: Image.Image, lines: list[_Line]) -> Iterator[tuple[float, float, float, float]]:
    """Thin strokes that are longer than any character's."""
    size = round(median(each.bottom - each.top for each in lines))
    ink = _ink(picture)
    for is_level, length in ((True, 2 * size), (False, size)):
        along, across = ((1, length), (3, 1)) if is_level else ((length, 1), (1, 3))
        # Thickening keeps a line whole where it still slopes a little.
        thick = cv2.dilate(ink, np.ones(across, np.uint8))
        strokes = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        for outline in cv2.findContours(strokes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, width, height = cv2.boundingRect(outline)
            x, y = left + width / 2, top + height / 2
            rule = (left, y, left + width, y) if is_level else (x, top, x, top + height)
            if min(width, height) < size / 2 and not any(_holds(each, rule) for each in lines):
                yield rule


def _holds(line: _Line, rule: tuple[float, float, float, float]) -> bool:
    left, top, right, bottom = rule
    height = line.bottom - line.top
    is_within = line.edges[0][0] - height / 2 < left and right < line.edges[-1][1] + height / 2
    return is_within and line.top < top and bottom < line.bottom
