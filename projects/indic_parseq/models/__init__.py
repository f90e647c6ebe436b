from indic_parseq.models.alphabet import FoldedAlphabet
from indic_parseq.models.decoder import PARSeqDecoder
from indic_parseq.models.encoder import PARSeqEncoder
from indic_parseq.models.loss import PermutationModuleLoss
from indic_parseq.models.postprocessor import PARSeqPostprocessor
from indic_parseq.models.preprocessor import WordDataPreprocessor
from indic_parseq.models.recognizer import PARSeq

__all__ = [
    'FoldedAlphabet',
    'PARSeq',
    'PARSeqDecoder',
    'PARSeqEncoder',
    'PARSeqPostprocessor',
    'PermutationModuleLoss',
    'WordDataPreprocessor',
]
