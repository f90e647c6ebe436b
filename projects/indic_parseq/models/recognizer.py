"""PARSeq as an MMOCR recogniser."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from mmengine.structures import LabelData
from mmocr.models.textrecog import EncoderDecoderRecognizer
from mmocr.registry import MODELS
from torch import Tensor, nn

from indic_parseq.models.alphabet import fold
from indic_parseq.models.decoder import PARSeqDecoder
from indic_parseq.models.encoder import NO_HALVINGS, PARSeqEncoder
from indic_parseq.models.int8 import quantise
from indic_parseq.models.postprocessor import best_of
from indic_parseq.models.spelling import SpellingPrior
from ocr_common.acceleration import Accelerated, Parts, sample_image
from ocr_common.int8 import measure_ranges
from ocr_common.precision import autocast
from ocr_common.text import canonical, script_of
from ocr_common.weights import AlphabetModel

_SAMPLE_WORDS = 6
_TURNED_ODDS = 0.5  # most tall crops are one or two upright characters


@MODELS.register_module()
class PARSeq(AlphabetModel, Accelerated, EncoderDecoderRecognizer):
    """`init_from` names a checkpoint, a model file or 'bundled' to fine-tune from."""

    data_preprocessor: Any
    encoder: nn.Module
    decoder: PARSeqDecoder
    bundled_file = Path(__file__).parents[1] / 'weights' / 'indic_parseq.safetensors'
    bundled_files = MappingProxyType({'bundled': bundled_file})
    class_parameters = ('network.embedding.weight', 'network.head.weight', 'network.head.bias')
    heavy_parts = ('encoder', 'decoder.network')
    position_parameters = ('network.position_queries', 'network.start.weight')

    def __init__(
        self, encoder: dict[str, Any], decoder: dict[str, Any], precision: str = 'auto', init_from: str | None = None
    ) -> None:
        image_size = encoder.get('image_size', (32, 128))
        preprocessor = MODELS.build({'type': 'WordDataPreprocessor', 'image_size': image_size})
        super().__init__(encoder=encoder, decoder=decoder, data_preprocessor=preprocessor)
        self.carry(self.decoder.dictionary, self.decoder.max_seq_len, init_from)
        self.precision = precision

    def init_weights(self) -> None:
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=0.02)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)
        if self.init_from:
            self.adopt_initial_weights()
            if halvings := getattr(self.encoder, 'given_halvings', None):
                self.encoder.set_extra_state(torch.tensor(halvings))

    def implied_state(self) -> dict[str, Tensor]:
        state = {'decoder.spelling._extra_state': SpellingPrior().get_extra_state()}
        if isinstance(self.encoder, PARSeqEncoder):
            state['encoder._extra_state'] = torch.tensor(NO_HALVINGS)
        return state

    def to_int8(self, parts: Parts) -> None:
        encoder, network = parts.values()
        images = self.data_preprocessor.stack(np.vsplit(sample_image('words.png'), _SAMPLE_WORDS))

        def run() -> None:
            tokens = encoder(images)
            memory, script = network.image_attention.project(tokens), network.script_log_probs(tokens).argmax(-1)
            network.decode(memory, script, torch.zeros(1), autoregressive=False, refinements=1)

        quantise(encoder, network, measure_ranges((encoder, network), run))

    def as_stored(self, character: str, state: Mapping[str, Tensor]) -> str:
        return fold(character) if 'decoder.network.script_head.weight' in state else character

    def loss(self, inputs: Tensor, data_samples: Sequence[Any], **kwargs: Any) -> dict[str, Tensor]:
        texts = [canonical(sample.gt_text.item) for sample in data_samples]
        with autocast(self.precision, inputs.device):
            return self.decoder.text_loss(self.encoder(inputs), [text * self.can_train_on(text) for text in texts])

    def predict(self, inputs: Tensor, data_samples: Sequence[Any], **kwargs: Any) -> Sequence[Any]:
        """`pred_text.score` holds one number, the probability of the whole word, so MMOCR's mean of it is right."""
        encoder, network = self.parts().values()
        with autocast(self.precision, inputs.device):
            readings = self.decoder.read(encoder(inputs), network)
        views = [(owner, view) for owner, sample in enumerate(data_samples) for view in range(sample.get('views', 1))]
        odds = [_TURNED_ODDS if view else 1 for _, view in views]
        chosen = best_of([owner for owner, _ in views], readings, odds)
        for sample, reading in zip(data_samples, chosen, strict=True):
            sample.pred_text = LabelData(item=reading.text, score=[reading.score], script=script_of(reading.text))
        return data_samples
