"""TOSS finds the words, and a recogniser reads each again from its straightened pixels."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dataset import Compose, pseudo_collate
from mmengine.model import BaseDataPreprocessor, BaseModel
from mmengine.runner import load_checkpoint
from mmocr.registry import MODELS
from torch import Tensor, nn

from ocr_common.errors import InputError
from ocr_common.images import resize
from ocr_common.model_file import load_model
from ocr_common.precision import full_precision
from ocr_common.straightening import straighten, widened
from ocr_common.text import INDIC_SCRIPTS, canonical, script_of
from toss.models.ink import fitted
from toss.models.postprocessor import Word, as_instances, in_photo
from toss.models.regions import LEAST_SCORE, Region, regions_of, surely_read
from toss.models.spotter import TOSS
from toss.models.structures import Spots
from toss.models.syllables import stands_in
from toss.models.turning import Patch, cut, is_whole, patches_of
from toss.models.voting import elect, outranked, vote

Config = dict[str, Any]
_MARGINS = (0.2, 0.08)  # past a word's ends and on its sides, in shares of its height
_LEAST_ODDS = 0.02  # for a reading to vote
_THRESHOLD, _INDIC_THRESHOLD = 0.45, 0.28
_CPU_BATCH, _GPU_BATCH = 16, 512  # crops
_CPU_PATCHES, _GPU_PATCHES = 4, 128

Placed = list[tuple[Word, float]]  # each with the presence of its region


class _LeaveAsGiven(BaseDataPreprocessor):
    """Each stage prepares its own input."""

    def forward(self, data: Any, training: bool = False) -> Any:
        return data


def _as_in_file(pixels: Tensor, sample: Any) -> np.ndarray:
    """Polygons are in the pixels of the file, which a pipeline may have resized."""
    photo = pixels.permute(1, 2, 0).cpu().numpy()
    if photo.shape[:2] == tuple(sample.ori_shape):
        return photo
    return resize(np.ascontiguousarray(photo), *sample.ori_shape[::-1])


@MODELS.register_module('PARSeqModelFile')
def parseq_model_file(
    weights: str | Path | None = None, language: str | None = None, precision: str = 'auto'
) -> nn.Module:
    """The PARSeq in a model file, or the bundled one. The registry imports it, so this package does not."""
    model = load_model(weights, MODELS.get('indic_parseq.models.PARSeq'))
    model.precision = precision
    if language:
        model.decoder.restrict(language)
    return model


@MODELS.register_module()
class TwoStageSpotter(BaseModel):
    """`spotter` is a guided TOSS, and `recognizer` any MMOCR recogniser; each is a config or a model.

    The recogniser gets the checkpoint `recognizer_weights`, and its crops pass through `recognizer_pipeline`.
    So the checkpoint of the whole need hold only the spotter. `thorough` and `indic` read every place that may hold a
    word, in up to four outlines, and `thorough` turns and zooms on it too. Without `indic`, regions that the spotter
    takes for Indic are left.
    """

    def __init__(
        self,
        spotter: Config | TOSS,
        recognizer: Config | nn.Module,
        recognizer_weights: str | None = None,
        recognizer_pipeline: Sequence[Config] = (),
        threshold: float | None = None,
        thorough: bool = False,
        indic: bool = False,
        batch_size: int | None = None,
    ) -> None:
        super().__init__(_LeaveAsGiven())
        self.spotter: Any = spotter if isinstance(spotter, nn.Module) else MODELS.build(spotter)
        self.recognizer: Any = recognizer if isinstance(recognizer, nn.Module) else MODELS.build(recognizer)
        if recognizer_weights:
            load_checkpoint(self.recognizer, recognizer_weights, 'cpu', strict=True)
        self.pipeline = Compose(list(recognizer_pipeline)) if recognizer_pipeline else None
        self.threshold, self.many_views = threshold, thorough
        self.thorough, self.indic, self.batch_size = thorough or indic, indic, batch_size

    def init_weights(self) -> None:
        """Both stages come trained."""

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *args: Any, **kwargs: Any) -> None:
        if not any(key.startswith(f'{prefix}spotter.') for key in state_dict):
            for key in [key for key in state_dict if key.startswith(prefix)]:
                state_dict[f'{prefix}spotter.{key.removeprefix(prefix)}'] = state_dict.pop(key)
            state_dict.update(self.recognizer.state_dict(prefix=f'{prefix}recognizer.'))
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)

    def _batch_size(self, on_cpu: int, on_gpu: int) -> int:
        return on_cpu if self.spotter.data_preprocessor.device.type == 'cpu' else on_gpu

    def _recognise(self, bands: Sequence[tuple[np.ndarray, np.ndarray]]) -> Iterator[tuple[str, float]]:
        """The text in each band of a photo, and its probability."""
        for some in batched(bands, self.batch_size or self._batch_size(_CPU_BATCH, _GPU_BATCH)):
            crops = [straighten(photo, widened(band, *_MARGINS)) for photo, band in some]
            if self.pipeline:
                shaped = ({'img': crop, 'img_shape': crop.shape[:2], 'ori_shape': crop.shape[:2]} for crop in crops)
                batch = pseudo_collate([self.pipeline(crop | {'img_path': None}) for crop in shaped])
            else:
                batch = {'inputs': [torch.from_numpy(crop).permute(2, 0, 1) for crop in crops]}
            # MMOCR's recognisers score each character, and the word is right only if all are.
            for sample in self.recognizer.test_step(batch):
                yield canonical(sample.pred_text.item), float(np.prod(sample.pred_text.score))

    def _look(self, images: Tensor, thorough: bool = False) -> tuple[Spots, list[list[Region]]]:
        spots = self.spotter.spot(*self.spotter.extract_feat(images, characters=False))
        with full_precision(images.device):
            words = self.spotter.postprocessor.level_words(spots, 0 if thorough else LEAST_SCORE)
        return spots, [list(regions_of(spots, image, own, thorough)) for image, own in enumerate(words)]

    def _regions(self, levels: Sequence[Tensor], samples: Sequence[Any]) -> list[list[Region]]:
        """For each photo, in its own pixels."""
        found: list[list[Region]] = [[] for _ in samples]
        patches: list[Patch] = []
        for level, images in enumerate(levels):
            spots, regions = self._look(images, self.thorough)
            for image, sample in enumerate(samples):
                found[image] += [region.moved(partial(in_photo, sample, level)) for region in regions[image]]
                patches += patches_of(spots, image, level, self.many_views)
        read = list(map(surely_read, found))
        patches = [p for p in patches if not read[p.image](in_photo(samples[p.image], p.level, p.centre))]
        for some in batched(patches, self._batch_size(_CPU_PATCHES, _GPU_PATCHES)):
            for patch, turned in zip(some, self._look(cut(levels, some))[1]):
                place = partial(in_photo, samples[patch.image], patch.level)
                found[patch.image] += [r.moved(patch.in_level).moved(place) for r in turned if is_whole(r.word.polygon)]
        return found

    def _least_score(self, text: str) -> float:
        if self.threshold is not None:
            return self.threshold
        return _INDIC_THRESHOLD if script_of(text) in INDIC_SCRIPTS else _THRESHOLD

    def _questions(self, photo: np.ndarray, regions: Sequence[Region]) -> tuple[Placed, Placed]:
        """The spotter's own readings, and the outlines that the recogniser is to read."""
        readings: Placed = []
        asked: Placed = []
        max_overlap = self.spotter.postprocessor.max_overlap
        settled = set() if self.thorough else outranked([region.word for region in regions], max_overlap)
        for number, (presence, word, outlines) in enumerate(regions):
            if not stands_in(word.text, self.spotter.alphabet):
                readings.append((word, presence))
            elif not self.indic:
                continue
            if number in settled:
                continue
            snug = [fitted(photo, outline) for outline in outlines] if self.thorough else []
            asked += [(word._replace(polygon=band), presence) for band in (*outlines, *snug) if band is not None]
        return readings, asked

    def _elected(self, photo: np.ndarray, readings: Placed) -> list[Word]:
        votes = [vote(word, presence) for word, presence in readings if word.text and word.text_score > _LEAST_ODDS]
        size = photo.shape[1::-1]
        return [
            word._replace(polygon=word.polygon.clip(0, size))
            for word in elect(votes, self.spotter.postprocessor.max_overlap)
            if word.score >= self._least_score(word.text)
        ]

    def predict(self, inputs: Sequence[Tensor], data_samples: Sequence[Any] | None) -> Sequence[Any]:
        """`inputs` are [3, H, W] BGR uint8 photos."""
        batch = self.spotter.data_preprocessor({'inputs': inputs, 'data_samples': data_samples})
        samples = batch['data_samples']
        photos = list(map(_as_in_file, inputs, samples))
        questions = list(map(self._questions, photos, self._regions(batch['inputs'], samples)))
        answers = self._recognise(
            [(photo, w.polygon) for photo, (_, asked) in zip(photos, questions) for w, _ in asked]
        )
        for sample, photo, (readings, asked) in zip(samples, photos, questions):
            for (word, presence), (text, odds) in zip(asked, answers):
                readings.append((word._replace(text=text, text_score=odds), presence))
            sample.pred_instances = as_instances(self._elected(photo, readings))
        return samples

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = 'predict') -> Any:
        if mode != 'predict':
            raise InputError('A TwoStageSpotter only predicts. Train its spotter and its recogniser apart.')
        return self.predict(inputs, data_samples)
