"""Reading word crops from Python."""

from collections.abc import Sequence
from pathlib import Path

from indic_parseq.models import PARSeq
from ocr_common.inference import Inferencer, Loaded, Record
from ocr_common.model_file import load_model


class PARSeqInferencer(Inferencer):
    """Gives {'image', 'text', 'score', 'script'}. `model` is a model file.

    `language` allows only its script, and a `lexicon` file only its entries.
    Without `spelling`, a doubtful word is not drawn towards the likelier spelling.
    """

    batch_sizes = (64, 256)

    def __init__(
        self,
        model: str | Path | None = None,
        device: str | None = None,
        language: str | None = None,
        lexicon: str | Path | None = None,
        batch_size: int | None = None,
        spelling: bool = True,
    ) -> None:
        super().__init__(load_model(model, PARSeq), device, batch_size)
        self.model.decoder.use_spelling &= spelling
        if language or lexicon:
            self.model.decoder.restrict(language, lexicon)

    def describe(self, batch: Sequence[Loaded]) -> list[Record]:
        readings = (sample.pred_text for sample in self.predict(batch))
        return [{'text': each.item, 'score': round(each.score[0], 4), 'script': each.script} for each in readings]
