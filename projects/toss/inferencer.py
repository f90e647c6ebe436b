"""Reading photos from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ocr_common.inference import Inferencer, Loaded, Record
from toss.evaluation.lexicon import Lexicon
from toss.models import TOSS


def word_record(text: str, score: float, point: Any, polygon: Any) -> Record:
    point, polygon = (np.asarray(values, float).round(1) for values in (point, polygon))
    return {
        'text': text,
        'score': round(float(score), 4),
        'point': point.tolist(),
        'polygon': polygon.reshape(-1, 2).tolist(),
    }


class TOSSInferencer(Inferencer):
    """Gives {'image': ..., 'words': [{'text', 'score', 'point', 'polygon'}, ...]}, the surest word first.

    `model` is a model file. With a `lexicon` file, each word becomes its nearest entry, or is dropped if none is near.
    """

    model_class, batch_sizes = TOSS, (1, 8)

    def __init__(
        self,
        model: str | Path | None = None,
        device: str | None = None,
        lexicon: str | Path | None = None,
        threshold: float | None = None,
        batch_size: int | None = None,
    ) -> None:
        self.lexicon = Lexicon(lexicon) if lexicon else None
        super().__init__(model, device, batch_size)
        if threshold is not None:
            self.model.postprocessor.threshold = threshold

    def describe(self, batch: Sequence[Loaded]) -> list[Record]:
        records = []
        for sample in self.predict(batch):
            found = sample.pred_instances
            texts = self.lexicon.nearest(found.texts) if self.lexicon else found.texts
            words = zip(texts, found.scores.tolist(), found.points.tolist(), found.polygons)
            records.append({'words': [word_record(text, *place) for text, *place in words if text is not None]})
        return records
