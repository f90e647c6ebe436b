"""The paper's word and character recognition rates."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric
from mmocr.registry import METRICS
from rapidfuzz.distance import Levenshtein

from ocr_common.text import canonical, script_of


@METRICS.register_module()
class RecognitionRateMetric(BaseMetric):
    """WRR, CRR (1 - edits / reference length, pooled) and 1-NED (a mean over words), in percent.

    They are given over all words, and for each language. Words that name no language go under their script.
    """

    default_prefix = 'rates'

    def __init__(self, ignore_case: bool = False, collect_device: str = 'cpu', prefix: str | None = None) -> None:
        super().__init__(collect_device, prefix)
        self.ignore_case = ignore_case

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        for sample in data_samples:
            truth, reading = (canonical(sample[key]['item']) for key in ('gt_text', 'pred_text'))
            if self.ignore_case:
                truth, reading = truth.lower(), reading.lower()
            language = sample.get('language') or script_of(truth)
            self.results.append((language, Levenshtein.distance(truth, reading), len(truth), len(reading)))

    def compute_metrics(self, results: Sequence[tuple[str, int, int, int]]) -> dict[str, float]:
        groups = defaultdict(list)
        for language, *counts in results:
            groups[''].append(counts)
            groups[f'{language}/'].append(counts)
        rates = {}
        for group, rows in sorted(groups.items()):
            edits, truths, readings = np.array(rows).T
            rates[f'{group}WRR'] = 100 * float(np.mean(edits == 0))
            rates[f'{group}CRR'] = 100 * float(1 - edits.sum() / max(int(truths.sum()), 1))
            rates[f'{group}1-NED'] = 100 * float(1 - np.mean(edits / np.maximum(truths, readings).clip(1)))
        return rates
