"""Turning transcriptions into locations."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocr_common.errors import InputError
from ocr_common.inference import Inferencer, Loaded, Record
from ocr_common.labels import is_counted
from ocr_common.model_file import load_model
from toss.inferencer import word_record
from toss.label_files import LabelReader
from toss.models import TOSS
from toss.models.locating import locate


class TOSSLocator(Inferencer):
    """Gives the records of `TOSSInferencer` for the words labelled beside each photo, in the label's order.

    The score says how well the photo supports a word. `voice` holds the `Transcriber`'s settings, for recordings.
    Without `respell`, a spoken word only ever becomes one of its candidates.
    """

    batch_sizes = (1, 1)

    def __init__(
        self, model: str | Path | None = None, device: str | None = None, respell: bool = True, **voice: Any
    ) -> None:
        super().__init__(load_model(model, TOSS), device, None)
        self.respell = respell
        self.read_label = LabelReader(device=device, **voice)

    def _locate(self, photo: Loaded) -> Record:
        if photo.name is None:
            return {'error': 'Locating needs the path of a photo, with its label beside it.'}
        try:
            words = [word for word in self.read_label(Path(photo.name)) if is_counted(word)]
            candidates = [[word['text'], *word.get('alternatives', ())] for word in words]
            places = locate(self.model, photo.image, candidates, self.respell)
        except InputError as error:
            return {'error': str(error)}
        nowhere: Record = {'score': 0.0, 'point': None, 'polygon': []}
        return {
            'words': [
                word_record(place) if place else {'text': word['text']} | nowhere for word, place in zip(words, places)
            ]
        }

    def describe(self, batch: Sequence[Loaded]) -> list[Record]:
        return [self._locate(photo) for photo in batch]
