"""TOSS as an MMOCR model."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import torch
from mmengine.model import BaseModel
from mmocr.registry import MODELS, TASK_UTILS
from torch import Tensor, nn

from ocr_common.acceleration import Accelerated, Parts, sample_image
from ocr_common.int8 import measure_ranges
from ocr_common.labels import UNREADABLE
from ocr_common.layers import mlp
from ocr_common.precision import autocast, full_precision
from ocr_common.text import canonical
from ocr_common.weights import AlphabetModel
from toss.models.aligned_loss import AlignedModuleLoss
from toss.models.alignment import log_ink
from toss.models.backbones import TopDownResNet
from toss.models.channels import drop_unread
from toss.models.geometry import cell_centres, centre_of_gravity, positive_area
from toss.models.int8 import quantise
from toss.models.queries import HeatMapQueries
from toss.models.structures import CharacterMap, Spots
from toss.models.targets import Label, Words

Config = dict[str, Any]
_SPARE_QUERIES = 3  # in training, so that some queries learn what is not a word


@MODELS.register_module()
class TOSS(AlphabetModel, Accelerated, BaseModel):
    """A text spotter that learns from transcriptions alone.

    The parts are given `width`, the number of classes and the backbone's stride. `init_from` names a checkpoint,
    a model file or 'bundled' to fine-tune from. `frozen_norms` keeps the batch statistics fixed, for small batches.
    """

    data_preprocessor: Any
    bundled_file = Path(__file__).parents[1] / 'weights' / 'toss.safetensors'
    indic_file = bundled_file.with_name('toss_indic.safetensors')
    bundled_files = MappingProxyType({'bundled': bundled_file, 'bundled_indic': indic_file})
    class_parameters = tuple(
        f'{layer}.{name}'
        for layer in ('queries.rates', 'reader.head', 'reader.shortcut')
        for name in ('weight', 'bias')
    )
    heavy_parts = ('backbone', 'queries', 'decoder')
    position_parameters = ('reader.slots',)

    def __init__(
        self,
        dictionary: Config,
        width: int,
        backbone: Config,
        queries: Config,
        decoder: Config,
        reader: Config,
        postprocessor: Config,
        data_preprocessor: Config,
        module_loss: Config | None = None,
        max_length: int = 24,
        precision: str = 'auto',
        frozen_norms: bool = False,
        init_from: str | None = None,
    ) -> None:
        super().__init__(MODELS.build(data_preprocessor))
        self.carry(TASK_UTILS.build(dictionary), max_length, init_from)
        self.precision, self.frozen_norms = precision, frozen_norms

        def build(config: Config, **given: Any) -> Any:
            return MODELS.build(config, default_args=given)

        self.backbone = build(backbone, width=width)
        stride, classes = self.backbone.stride, self.alphabet.num_classes
        self.queries = build(queries, width=width, classes=classes, stride=stride)
        self.decoder = build(decoder, width=width, stride=stride)
        self.reader = build(reader, width=width, classes=classes, stride=stride, max_length=max_length)
        self.classifier = mlp(width + self.reader.summary_width, width, 1)
        self.postprocessor = build(
            postprocessor,
            alphabet=self.alphabet,
            written_slots=self.reader.written_slots,
            text_loss=self.reader.text_loss,
            stride=stride,
        )
        self.module_loss = module_loss and build(module_loss, alphabet=self.alphabet, text_loss=self.reader.text_loss)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                module.weight.data = module.weight.data.contiguous(memory_format=torch.channels_last)

    def init_weights(self) -> None:
        if self.init_from:
            self.adopt_initial_weights()
        else:
            self.backbone.init_weights()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self.modules():
            if self.frozen_norms and isinstance(module, nn.BatchNorm2d):
                module.eval()
        return self

    def trim(self, parts: Parts) -> None:
        drop_unread(parts['backbone'])

    def to_int8(self, parts: Parts) -> None:
        backbone, queries = parts['backbone'], parts['queries']
        if isinstance(backbone, TopDownResNet) and isinstance(queries, HeatMapQueries):

            def run() -> None:
                features = backbone(self.data_preprocessor.stack([sample_image('page.jpg')]))
                queries.glyphs(features), queries.layout(features)

            quantise(backbone, queries, measure_ranges((backbone, queries), run))

    def extract_feat(self, images: Tensor, characters: bool = True) -> tuple[Tensor, CharacterMap | None]:
        """Reading can do without the map of `characters`, and then works out only the part that it needs."""
        parts = self.parts()
        with autocast(self.precision, images.device):
            features = parts['backbone'](images)
            return features, parts['queries'].character_map(features) if characters else None

    def spot(self, features: Tensor, characters: CharacterMap | None, wanted_queries: int | None = None) -> Spots:
        parts = self.parts()
        grid = cell_centres(features.shape[2], features.shape[3], self.backbone.stride, features.device)

        def glyphs_near(points: Tensor) -> Tensor:
            if not isinstance(self.queries, HeatMapQueries):
                raise ValueError('This reader needs a character map, which HeatMapQueries gives.')
            return characters.features if characters else parts['queries'].glyph_map(features, points)

        with autocast(self.precision, features.device):
            queries = parts['queries'](features, wanted_queries)
            embeddings, maps = parts['decoder'](queries, grid)
            last = self.decoder.filter_tokens(maps[-1]) if len(maps) == 1 else maps[-1]
            area, points = positive_area(last.log_weights.detach()), grid[last.cells]
            reading = self.reader(embeddings, area, points, glyphs_near)
            logits = self.classifier(torch.cat([embeddings, reading.summary], -1))[..., 0].float()
        return Spots(logits, reading, centre_of_gravity(area, points), area, points, maps, grid, queries)

    def labels_of(self, data_samples: Sequence[Any]) -> list[Label]:
        """The only door from a data sample to training: it passes words, and nothing about where they are."""
        labels = []
        for image, sample in enumerate(data_samples):
            truth = sample.gt_instances
            blanks = [()] * len(truth)
            columns = (truth.get(name, blanks) for name in ('texts', 'alternatives', 'caseless', 'ignored'))
            for text, alternatives, caseless, ignored in zip(*columns):
                if ignored or text == UNREADABLE:
                    continue
                spellings = (canonical(each.lower() if caseless else each) for each in (text, *alternatives))
                if usable := tuple(dict.fromkeys(map(self.alphabet.as_learnt, filter(self.can_train_on, spellings)))):
                    labels.append(Label(image, usable, bool(caseless)))
        return labels

    def loss(self, images: Tensor, data_samples: Sequence[Any]) -> dict[str, Tensor]:
        """images [B, 3, H, W]. A curriculum's warm-up stages set `ink_prior` and `map_only` on their samples."""
        criterion, labels, stage = self.module_loss, self.labels_of(data_samples), data_samples[0]
        if not criterion:
            raise ValueError('To train TOSS, give it a module_loss.')
        features, characters = self.extract_feat(images)
        if characters is None or not isinstance(criterion, AlignedModuleLoss):
            spots = self.spot(features, characters, self.queries.count)
            with full_precision(images.device):
                return criterion(spots, Words(labels, self.alphabet, images.device))

        with full_precision(images.device):
            if ink_prior := stage.get('ink_prior'):
                characters = characters._replace(log_rate=characters.log_rate + ink_prior * log_ink(images))
            words = Words(criterion.choose(characters, labels), self.alphabet, images.device)
            map_loss, alignment = criterion.map_loss(characters, words)
        if stage.get('map_only'):
            return {'loss_align': map_loss}
        most_words = max(Counter(label.image for label in labels).values(), default=0)
        spots = self.spot(features, characters, most_words + _SPARE_QUERIES)
        with full_precision(images.device):
            return {'loss_align': map_loss} | criterion.query_losses(spots, words, alignment)

    def predict(self, levels: Sequence[Tensor], data_samples: Sequence[Any]) -> Sequence[Any]:
        spots = [self.spot(*self.extract_feat(images, characters=False)) for images in levels]
        with full_precision(levels[0].device):
            return self.postprocessor(spots, data_samples)

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = 'tensor') -> Any:
        """`inputs` come from the data preprocessor: one batch, or for `predict` one for each level."""
        if mode == 'loss':
            return self.loss(inputs, data_samples)
        if mode == 'predict':
            return self.predict(inputs, data_samples)
        return self.spot(*self.extract_feat(inputs))
