"""The places that a recogniser is to read, from what the spotter saw at one level of the pyramid."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ocr_common.errors import InputError
from toss.models.outlines import shapes_of, unread_outline
from toss.models.postprocessor import Word
from toss.models.structures import Spots

#: The score from which a word is read again, if not every peak is.
LEAST_SCORE = 0.05
_LEAST_HEAT, _LEAST_PRESENCE, _SURE = 0.2, 0.1, 0.8
_LATIN_HEIGHT, _INDIC_HEIGHT = 28, 36  # pixels at a level: typical of what the network finds


class Region(NamedTuple):
    presence: float  # the odds that a word is there, and that the spotter reads it
    word: Word  # the spotter's own reading, which may be empty
    outlines: list[np.ndarray]

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> Region:
        return Region(self.presence, self.word.moved(move), list(map(move, self.outlines)))


def surely_read(regions: Sequence[Region]) -> Callable[[np.ndarray], bool]:
    """Tells whether a point lies in a word that the spotter is sure of."""
    tree = shapely.STRtree(shapes_of([word.polygon for _, word, _ in regions if word.score >= _SURE]))
    return lambda point: bool(tree.query(shapely.Point(point), 'within').size)


def regions_of(spots: Spots, image: int, words: list[Word], thorough: bool) -> Iterator[Region]:
    """The `words` of one image of the batch or, if `thorough`, every peak of its heat map.

    The heat map finds most of the words that the reader cannot read, whose outlines then come from the attention alone.
    """
    if spots.reading.path is None or spots.queries.peaks is None:
        raise InputError('Reading again needs an alignment-guided spotter. This one gives no centre lines.')
    presence = spots.logits[image].sigmoid().tolist()
    if not thorough:
        yield from (Region(presence[word.query], word, [word.polygon]) for word in words)
        return
    read, heats = {word.query: word for word in words}, spots.queries.peaks[image].sigmoid().tolist()
    for query, (path, centre) in enumerate(zip(spots.reading.path[image].cpu().numpy(), spots.centres[image].cpu())):
        if heats[query] < _LEAST_HEAT and presence[query] < _LEAST_PRESENCE:
            continue
        word = read.get(query) or Word('', 0, 0, centre.numpy(), path)
        outlines, latin = [word.polygon] if word.text else [], bool(word.text) and word.text.isascii()
        if not latin or word.score < _SURE:
            outlines.append(unread_outline(path, _LATIN_HEIGHT if latin else _INDIC_HEIGHT))
        yield Region(presence[query], word, outlines)
