"""Reading photos from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ocr_common.errors import InputError
from ocr_common.inference import Inferencer, Loaded, Record
from ocr_common.model_file import load_model
from toss.evaluation.lexicon import Lexicon
from toss.models import TOSS, TwoStageSpotter
from toss.models.postprocessor import Word, words_of
from toss.models.syllables import stands_in
from toss.models.two_stage import parseq_model_file


def word_record(word: Word) -> Record:
    point, polygon = (np.asarray(values, float).round(1).tolist() for values in (word.point, word.polygon))
    return {'text': word.text, 'score': round(float(word.score), 4), 'point': point, 'polygon': polygon}


class TOSSInferencer(Inferencer):
    """Gives {'image': ..., 'words': [{'text', 'score', 'point', 'polygon'}, ...]}, the surest word first.

    `model` is a model file. With `reread`, PARSeq reads each word again: the bundled one, or the model file
    `recognizer`. That is the default unless only a `model` is given. `thorough` reads more words, more slowly.
    `indic` reads the Indian languages too, thoroughly.
    With a `lexicon` file, each word becomes its nearest entry, or is dropped if none is near.
    """

    batch_sizes = (1, 8)

    def __init__(
        self,
        model: str | Path | None = None,
        device: str | None = None,
        lexicon: str | Path | None = None,
        threshold: float | None = None,
        batch_size: int | None = None,
        indic: bool = False,
        recognizer: str | Path | None = None,
        reread: bool | None = None,
        thorough: bool = False,
    ) -> None:
        self.lexicon = Lexicon(lexicon) if lexicon else None
        needs_recogniser = bool(indic or thorough or recognizer)
        if reread is False and needs_recogniser:
            raise InputError('Indic or thorough reading, and a recogniser, need the words to be read again.')
        whole: Any = load_model(model or (TOSS.indic_file if indic else None), TOSS)
        if (needs_recogniser or not model) if reread is None else reread:
            reader = parseq_model_file(recognizer, None if indic or recognizer else 'english')
            whole = TwoStageSpotter(whole, reader, threshold=threshold, thorough=thorough, indic=indic)
        elif threshold is not None:
            whole.postprocessor.threshold = threshold
        super().__init__(whole, device, batch_size)

    def describe(self, batch: Sequence[Loaded]) -> list[Record]:
        records = []
        for sample in self.predict(batch):
            found = words_of(sample.pred_instances)
            if isinstance(self.model, TOSS):
                found = [word for word in found if not stands_in(word.text, self.model.alphabet)]
            if self.lexicon:
                entries = self.lexicon.nearest([word.text for word in found])
                found = [word._replace(text=entry) for word, entry in zip(found, entries) if entry is not None]
            records.append({'words': [word_record(word) for word in found]})
        return records
