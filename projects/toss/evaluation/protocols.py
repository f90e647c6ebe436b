"""The rules by which a photo's predictions are right, wrong or not counted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ocr_common.text import DANDAS
from toss.models.outlines import shapes_of

PUNCTUATION = '!?.:,*"()·[]/\'' + DANDAS
_TO_SPACES = str.maketrans(PUNCTUATION, ' ' * len(PUNCTUATION))


class Truth(NamedTuple):
    text: str
    polygon: np.ndarray  # [vertices, 2]; empty for labels without locations
    ignored: bool


class Prediction(NamedTuple):
    text: str
    score: float
    point: np.ndarray
    polygon: np.ndarray


class Verdict(NamedTuple):
    """Of a prediction that counts."""

    score: float
    right: bool
    well_placed: bool = False


def plain_word(text: str) -> str:
    """Without a final 's, outer hyphens or punctuation."""
    text = text[:-2] if text.lower().endswith("'s") else text
    return text.strip('-').translate(_TO_SPACES).strip()


def for_word_spotting(truth: Truth) -> Truth:
    """Only plain words of three or more characters count."""
    text = plain_word(truth.text)
    unfit = len(text) < 3 or any(character.isspace() or character.isdigit() for character in text)
    return Truth(text, truth.polygon, truth.ignored or unfit)


def reads_as(reading: str, truth: str) -> bool:
    """Case is ignored, and the reading may omit one mark at each end."""
    reading, truth = reading.upper(), truth.upper()
    starts = (0, 1) if truth[:1] in PUNCTUATION else (0,)
    ends = (len(truth), len(truth) - 1) if truth[-1:] in PUNCTUATION else (len(truth),)
    return any(reading == truth[start:end] for start in starts for end in ends)


def word_centre(polygon: np.ndarray) -> np.ndarray:
    """The mean of the midpoints of the two long sides, or of the vertices where they do not pair up."""
    if len(polygon) % 2 or len(polygon) <= 4:
        return polygon.mean(0)
    sides = shapely.linestrings(polygon.reshape(2, -1, 2))
    return shapely.get_coordinates(shapely.line_interpolate_point(sides, 0.5, normalized=True)).mean(0)


def _shapes(words: Sequence[Truth] | Sequence[Prediction]) -> np.ndarray:
    return shapes_of([word.polygon for word in words])


def judge_points(truths: Sequence[Truth], predictions: Sequence[Prediction]) -> list[Verdict]:
    """SPTS: each prediction goes to the nearest word, however far. Well placed means inside that word."""
    if not truths:
        return [Verdict(prediction.score, False) for prediction in predictions]
    centres, shapes = np.array([word_centre(truth.polygon) for truth in truths]), _shapes(truths)
    verdicts, taken = [], set()
    for prediction in sorted(predictions, key=lambda prediction: -prediction.score):
        nearest = int(np.square(centres - prediction.point).sum(1).argmin())
        if truths[nearest].ignored:
            continue
        right = nearest not in taken and prediction.text.upper() == truths[nearest].text.upper()
        if right:
            taken.add(nearest)
        verdicts.append(
            Verdict(prediction.score, right, bool(shapely.intersects_xy(shapes[nearest], *prediction.point)))
        )
    return verdicts


def judge_polygons(
    truths: Sequence[Truth], predictions: Sequence[Prediction], min_iou: float, ignored_share: float
) -> list[Verdict]:
    """ICDAR: pair by overlap alone, so a wrong reading uses up its word. Well placed means an IoU of 0.5."""
    theirs, ours = _shapes(truths), _shapes(predictions)
    word, prediction = shapely.STRtree(ours).query(theirs, 'intersects').reshape(2, -1)
    shared = shapely.area(shapely.intersection(theirs[word], ours[prediction]))
    our_area = shapely.area(ours[prediction])
    iou = shared / np.maximum(our_area + shapely.area(theirs[word]) - shared, 1e-9)
    ignored = np.array([truth.ignored for truth in truths], bool)[word]
    uncounted = set(prediction[ignored & (shared > ignored_share * our_area)].tolist())
    verdicts = {index: Verdict(found.score, False) for index, found in enumerate(predictions) if index not in uncounted}
    free, taken, near = set(verdicts), set(), ~ignored & (iou > min_iou)
    for truth, index, overlap in sorted(zip(word[near].tolist(), prediction[near].tolist(), iou[near].tolist())):
        if truth not in taken and index in free:
            taken.add(truth)
            free.remove(index)
            right = reads_as(predictions[index].text, truths[truth].text)
            verdicts[index] = Verdict(predictions[index].score, right, overlap >= 0.5)
    return list(verdicts.values())


def judge_transcriptions(truths: Sequence[Truth], predictions: Sequence[Prediction]) -> list[Verdict]:
    """A prediction is right if the photo's list has its text, wherever it is."""
    left, verdicts = [truth.text for truth in truths if not truth.ignored], []
    for prediction in sorted(predictions, key=lambda prediction: -prediction.score):
        match = next((text for text in left if reads_as(prediction.text, text)), None)
        if match is not None:
            left.remove(match)
        verdicts.append(Verdict(prediction.score, match is not None))
    return verdicts
