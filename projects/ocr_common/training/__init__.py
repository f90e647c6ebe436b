"""Training in which each sample follows from its position, so that workers, ranks and resuming agree."""

from ocr_common.training.audit import LabelAuditHook
from ocr_common.training.batches import stacked_collate
from ocr_common.training.loop import PositionalTrainLoop
from ocr_common.training.optimizer import Muon, WarmupDecayLR
from ocr_common.training.runner import DependableRunner
from ocr_common.training.sampler import PositionalBatchSampler
from ocr_common.training.stream import MixedDataset, Segment, Source
from ocr_common.training.testing import SideBySideTestLoop

__all__ = [
    'DependableRunner',
    'LabelAuditHook',
    'MixedDataset',
    'Muon',
    'PositionalBatchSampler',
    'PositionalTrainLoop',
    'Segment',
    'SideBySideTestLoop',
    'Source',
    'WarmupDecayLR',
    'stacked_collate',
]
