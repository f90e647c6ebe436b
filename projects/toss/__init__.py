"""TOSS, a text spotter trained from transcriptions alone. Importing it registers its modules with MMOCR."""

import ocr_common.registered  # noqa: F401
from toss import datasets, evaluation, models

__all__ = ['datasets', 'evaluation', 'models']
