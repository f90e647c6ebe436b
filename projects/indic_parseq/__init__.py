"""Indic PARSeq, a word recogniser for ten Indian languages. Importing it registers its modules with MMOCR."""

import ocr_common.registered  # noqa: F401
from indic_parseq import converters, datasets, evaluation, models
from indic_parseq.inferencer import PARSeqInferencer

__all__ = ['PARSeqInferencer', 'converters', 'datasets', 'evaluation', 'models']
