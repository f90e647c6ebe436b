"""TOSS, a text spotter trained from transcriptions alone. Importing it registers its modules with MMOCR."""

import ocr_common.registered  # noqa: F401
from toss import datasets, evaluation, models
from toss.inferencer import TOSSInferencer
from toss.locator import TOSSLocator

__all__ = ['TOSSInferencer', 'TOSSLocator', 'datasets', 'evaluation', 'models']
