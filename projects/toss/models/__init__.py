from toss.models.aligned_loss import AlignedModuleLoss
from toss.models.backbones import DeformableResNet, TopDownResNet
from toss.models.decoder import AnchoredCoarseToFineDecoder, CoarseToFineDecoder
from toss.models.loss import TextMatchingModuleLoss
from toss.models.matcher import HungarianTextMatcher
from toss.models.postprocessor import TOSSPostprocessor
from toss.models.preprocessor import PyramidDataPreprocessor
from toss.models.queries import HeatMapQueries, LearnedQueries
from toss.models.readers import CentreLineReader, QueryReader
from toss.models.spotter import TOSS
from toss.models.syllables import SyllableAlphabet
from toss.models.two_stage import TwoStageSpotter

__all__ = [
    'TOSS',
    'AlignedModuleLoss',
    'AnchoredCoarseToFineDecoder',
    'CentreLineReader',
    'CoarseToFineDecoder',
    'DeformableResNet',
    'HeatMapQueries',
    'HungarianTextMatcher',
    'LearnedQueries',
    'PyramidDataPreprocessor',
    'QueryReader',
    'SyllableAlphabet',
    'TOSSPostprocessor',
    'TextMatchingModuleLoss',
    'TopDownResNet',
    'TwoStageSpotter',
]
