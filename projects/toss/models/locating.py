"""Finding known words in a photo, and how well the photo supports each."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely
import torch

from ocr_common.errors import InputError
from toss.models.alignment import align
from toss.models.choosing import choose
from toss.models.outlines import band_outline, shapes_of
from toss.models.postprocessor import Word, in_photo
from toss.models.spotter import TOSS
from toss.models.structures import CharacterMap, Spots
from toss.models.targets import Label, Words

_LEAST_TEXT_ODDS = 0.02  # for a query's place to be considered
_READER_CAP = 4.0  # the loss per character from which the reader has nothing to say
_MAX_OVERLAP = 0.5
_SURE = 0.3  # the score from which a reading may respell a spoken word


class Level(NamedTuple):
    characters: CharacterMap
    spots: Spots
    found: list[Word]


def searchable(text: str, model: TOSS) -> str:
    """In lower case, without the accents and characters that the model does not know."""
    text = model.alphabet.as_learnt(text.lower())
    if model.alphabet.unknown_characters(text):
        text = unicodedata.normalize('NFKD', text)
    unknown = model.alphabet.unknown_characters(text)
    return ''.join(character for character in text if character not in unknown)


def _on_chains(model: TOSS, level: Level, words: Words, cased: dict[str, str]) -> Iterator[Word]:
    """Where the alignment puts each word. The score is its log likelihood per character."""
    alignment = align(level.characters, words, model.postprocessor.folder)
    supports = (alignment.log_likelihood / words.lengths).tolist()
    for label, chain, support in zip(words.labels, alignment.chains.cpu().numpy(), supports):
        (text,) = label.candidates
        chain = chain[: len(text)]
        # One step more at each end, since a line needs two points.
        step = (chain[-1] - chain[0]) / (len(text) - 1) if len(text) > 1 else np.array([16, 0])
        polygon = band_outline(
            np.vstack([chain[0] - step, chain, chain[-1] + step]), 1 + np.arange(len(text)), cased[text]
        )
        yield Word(text, support, 0, (chain[(len(text) - 1) // 2] + chain[len(text) // 2]) / 2, polygon)


def _reading_losses(model: TOSS, level: Level, words: Words) -> np.ndarray:
    """The loss per character of each word at each place that the spotter found: [N, places]."""
    if not (found := level.found):
        return np.zeros((len(words), 0))
    log_probs = model.postprocessor.folder(level.spots.reading.log_probs[0, [word.query for word in found]])
    losses = [
        model.reader.text_loss(log_probs, ids.expand(len(found), -1), length.expand(len(found)))
        for ids, length in zip(words.ids, words.lengths)
    ]
    # CTC gives no loss at all for a word that is too long to fit.
    too_long = words.host_lengths[:, None] > model.max_length
    return np.where(too_long, _READER_CAP, torch.stack(losses).clamp(max=_READER_CAP).cpu().numpy())


def _choose(model: TOSS, levels: Sequence[Level], spoken: Sequence[Sequence[str]], respell: bool) -> list[str]:
    if all(len(candidates) == 1 for candidates in spoken):
        return [candidates[0] for candidates in spoken]
    heard = {text for candidates in spoken for text in candidates}
    read = {word.text.lower() for level in levels for word in level.found if respell and word.score > _SURE}
    labels = [Label(0, (text,), caseless=True) for text in sorted(heard | read)]
    words = Words(labels, model.alphabet, levels[0].spots.logits.device)
    least = np.hstack([_reading_losses(model, level, words) for level in levels]).min(1, initial=_READER_CAP)
    losses = {label.candidates[0]: loss for label, loss in zip(words.labels, least)}
    return [choose(candidates, losses, sorted(read - heard) if len(candidates) > 1 else ()) for candidates in spoken]


def _places(model: TOSS, levels: Sequence[Level], words: Words, cased: dict[str, str], sample: Any) -> list[Word]:
    """Every place found for every word, in the photo's pixels, scored by the alignment and the reader together."""
    places = []
    for number, level in enumerate(levels):
        found, losses = level.found, _reading_losses(model, level, words)
        shapes = shapes_of([word.polygon for word in found])
        for place, own_losses in zip(_on_chains(model, level, words, cased), losses):
            loss = _READER_CAP
            here = np.flatnonzero(shapely.intersects_xy(shapes, *place.point))
            if len(here):
                best = here[own_losses[here].argmin()]
                loss = float(own_losses[best])
                if loss < 1:  # the refined map is smoother than a chain, and its reading has the true case
                    place = place._replace(point=found[best].point, polygon=found[best].polygon)
            scored = place._replace(score=math.exp((place.score - loss) / 4))
            places.append(scored.moved(partial(in_photo, sample, number)))
    return places


def _assign(texts: Sequence[str], places: list[Word]) -> list[Word]:
    """The best places first, each to a word that has none, unless another word lies there."""
    waiting, given = defaultdict(list), {}
    for index, text in enumerate(texts):
        waiting[text].append(index)
    taken = np.zeros(0, object)
    places.sort(key=lambda place: -place.score * len(place.text) ** 0.1)
    for place in places:
        if waiting[place.text]:
            (shape,) = shapes_of([place.polygon])
            near = taken[shapely.intersects(taken, shape)]
            if not (shapely.area(shapely.intersection(near, shape)) > _MAX_OVERLAP * shape.area).any():
                given[waiting[place.text].pop(0)], taken = place, np.append(taken, shape)
    best = {place.text: place for place in reversed(places)}
    # A word whose only places belong to others is most likely not there.
    return [given.get(index) or best[text]._replace(score=best[text].score / 4) for index, text in enumerate(texts)]


def locate(
    model: TOSS, image: np.ndarray, candidates: Sequence[Sequence[str]], respell: bool = True
) -> list[Word | None]:
    """For each word's candidates, the one that the BGR photo supports best, with its place and a score in 0..1.

    With `respell`, a word that has several may instead become a like word that the spotter reads.
    None for a word with no character that the model knows.
    """
    batch = model.data_preprocessor({'inputs': [torch.from_numpy(image).permute(2, 0, 1)]})
    searched = [[searchable(text, model) for text in word] for word in candidates]
    spellings = [dict(zip(reversed(forms), reversed(word))) for forms, word in zip(searched, candidates)]
    usable = [index for index, spelling in enumerate(spellings) if any(spelling)]
    if not usable:
        return [None] * len(candidates)
    levels = []
    for images in batch['inputs']:
        features, characters = model.extract_feat(images)
        if characters is None:
            raise InputError('Locating needs an alignment-guided model. This one has no character map.')
        spots = model.spot(features, characters)
        levels.append(Level(characters, spots, model.postprocessor.level_words(spots, _LEAST_TEXT_ODDS)[0]))

    texts = _choose(model, levels, [list(filter(None, dict.fromkeys(searched[index]))) for index in usable], respell)
    labels = [Label(0, (text,), caseless=True) for text in texts]
    written = [spellings[index].get(text, text) for index, text in zip(usable, texts)]
    cased = {text: given if len(given) == len(text) else text for text, given in zip(texts, written)}
    places = _places(model, levels, Words(labels, model.alphabet, images.device), cased, batch['data_samples'][0])
    located = {index: place._replace(text=text) for index, text, place in zip(usable, written, _assign(texts, places))}
    return [located.get(index) for index in range(len(candidates))]
