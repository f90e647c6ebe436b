"""Indic PARSeq, a word recogniser for ten Indian languages. Importing it registers its modules with MMOCR."""

import ocr_common.registered  # noqa: F401
from indic_parseq import datasets, evaluation, models

__all__ = ['datasets', 'evaluation', 'models']
