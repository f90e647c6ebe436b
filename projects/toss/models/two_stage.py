"""TOSS finds the words, and a recogniser reads each again from its straightened pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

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
from ocr_common.straightening import straighten, widened
from ocr_common.text import canonical
from toss.models.postprocessor import Word, as_instances, suppress, words_of
from toss.models.spotter import TOSS
from toss.models.syllables import SyllableAlphabet, is_stand_in

Config = dict[str, Any]
_MARGINS = (0.2, 0.08)  # past a word's ends and on its sides, in shares of its height
# An outline's height is a guess, so a doubtful word is also read this much taller and shorter.
_OTHER_HEIGHTS = (1.35, 0.78)
_SURE = 0.9


class _Reading(NamedTuple):
    score: float
    text: str
    height: float = 1.0


class _LeaveAsGiven(BaseDataPreprocessor):
    """Each stage prepares its own input."""

    def forward(self, data: Any, training: bool = False) -> Any:
        return data


@MODELS.register_module('PARSeqModelFile')
def parseq_model_file(weights: str | Path | None = None, language: str | None = None) -> nn.Module:
    """The PARSeq in a model file, or the bundled one. The registry imports it, so this package does not."""
    model = load_model(weights, MODELS.get('indic_parseq.models.PARSeq'))
    if language:
        model.decoder.restrict(language)
    return model


def _taller(polygon: np.ndarray, height: float) -> np.ndarray:
    return widened(polygon, 0, (height - 1) / 2)


@MODELS.register_module()
class TwoStageSpotter(BaseModel):
    """`spotter` is a guided TOSS, and `recognizer` any MMOCR recogniser; each is a config or a model.

    The recogniser gets the checkpoint `recognizer_weights`, and its crops pass through `recognizer_pipeline`.
    So the checkpoint of the whole need hold only the spotter. Regions that the spotter scores `proposal_threshold` are
    read, and words that then score `threshold` are kept. Without `indic`, regions that it takes for Indic are left.
    """

    def __init__(
        self,
        spotter: Config | TOSS,
        recognizer: Config | nn.Module,
        recognizer_weights: str | None = None,
        recognizer_pipeline: Sequence[Config] = (),
        threshold: float = 0.4,
        proposal_threshold: float = 0.05,
        indic: bool = True,
        batch_size: int = 16,
    ) -> None:
        super().__init__(_LeaveAsGiven())
        self.spotter: Any = spotter if isinstance(spotter, nn.Module) else MODELS.build(spotter)
        self.recognizer: Any = recognizer if isinstance(recognizer, nn.Module) else MODELS.build(recognizer)
        if recognizer_weights:
            load_checkpoint(self.recognizer, recognizer_weights, 'cpu', strict=True)
        self.pipeline = Compose(list(recognizer_pipeline)) if recognizer_pipeline else None
        self.threshold, self.proposal_threshold = threshold, proposal_threshold
        self.indic, self.batch_size = indic, batch_size

    def init_weights(self) -> None:
        """Both stages come trained."""

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *args: Any, **kwargs: Any) -> None:
        if not any(key.startswith(f'{prefix}spotter.') for key in state_dict):
            for key in [key for key in state_dict if key.startswith(prefix)]:
                state_dict[f'{prefix}spotter.{key.removeprefix(prefix)}'] = state_dict.pop(key)
            state_dict.update(self.recognizer.state_dict(prefix=f'{prefix}recognizer.'))
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)

    def _recognise(self, regions: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[_Reading]:
        """Each region is a photo and a band on it."""
        readings = []
        for start in range(0, len(regions), self.batch_size):
            crops = [straighten(photo, widened(band, *_MARGINS)) for photo, band in regions[start:][: self.batch_size]]
            if self.pipeline:
                shaped = ({'img': crop, 'img_shape': crop.shape[:2], 'ori_shape': crop.shape[:2]} for crop in crops)
                batch = pseudo_collate([self.pipeline(crop | {'img_path': None}) for crop in shaped])
            else:
                batch = {'inputs': [torch.from_numpy(crop).permute(2, 0, 1) for crop in crops]}
            for sample in self.recognizer.test_step(batch):
                # MMOCR's recognisers score each character, and the word is right only if all are.
                text = canonical(sample.pred_text.item)
                readings.append(_Reading(float(np.prod(sample.pred_text.score)) if text else 0.0, text))
        return readings

    def _read(self, found: Sequence[tuple[np.ndarray, Word]]) -> list[_Reading]:
        readings = self._recognise([(photo, word.polygon) for photo, word in found])
        doubtful = [i for i, (_, word) in enumerate(found) if not word.text.isascii() and readings[i].score < _SURE]
        retries = [(index, height) for index in doubtful for height in _OTHER_HEIGHTS]
        again = self._recognise([(found[i][0], _taller(found[i][1].polygon, height)) for i, height in retries])
        for (index, height), reading in zip(retries, again):
            readings[index] = max(readings[index], reading._replace(height=height))
        return readings

    def _unread(self, word: Word) -> bool:
        return isinstance(self.spotter.alphabet, SyllableAlphabet) and is_stand_in(word.text)

    def _combined(self, word: Word, reading: _Reading) -> Word:
        """The surer of the two readings, which agreement makes surer and a rival less so."""
        own = _Reading(0.0 if self._unread(word) else word.text_score, word.text)
        if own.text.lower() == reading.text.lower():
            text, odds = reading.text, 1 - (1 - own.score) * (1 - reading.score)
        else:
            rival, best = sorted((own, reading))
            text, odds = best.text, best.score * (1 - rival.score / 2)
        presence = word.score / word.text_score**0.5
        return word._replace(
            text=text, score=(presence * odds) ** 0.5, text_score=odds, polygon=_taller(word.polygon, reading.height)
        )

    def predict(self, inputs: Sequence[Tensor], data_samples: Sequence[Any] | None) -> Sequence[Any]:
        """`inputs` are [3, H, W] BGR uint8 photos."""
        batch = self.spotter.data_preprocessor({'inputs': inputs, 'data_samples': data_samples})
        samples = self.spotter.predict(batch['inputs'], batch['data_samples'], self.proposal_threshold)
        owners, found = [], []
        for sample, pixels in zip(samples, inputs):
            photo = pixels.permute(1, 2, 0).cpu().numpy()
            if photo.shape[:2] != tuple(sample.ori_shape):  # the polygons are in the pixels of the file
                photo = resize(np.ascontiguousarray(photo), *sample.ori_shape[::-1])
            words = [word for word in words_of(sample.pred_instances) if self.indic or not self._unread(word)]
            owners.append(range(len(found), len(found) + len(words)))
            found += [(photo, word) for word in words]
        words = [self._combined(word, reading) for (_, word), reading in zip(found, self._read(found))]
        for sample, own in zip(samples, owners):
            kept = [words[i] for i in own if words[i].score >= self.threshold and words[i].text_score > 0]
            sample.pred_instances = as_instances(suppress(kept, self.spotter.postprocessor.max_overlap))
        return samples

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = 'predict') -> Any:
        if mode != 'predict':
            raise InputError('A TwoStageSpotter only predicts. Train its spotter and its recogniser apart.')
        return self.predict(inputs, data_samples)
