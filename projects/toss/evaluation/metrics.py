"""End-to-end spotting metrics. Each keeps one result a photo, as `MultiDatasetsEvaluator` needs."""

import glob
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mmengine.evaluator import BaseMetric
from mmengine.logging import print_log
from mmocr.registry import METRICS

from ocr_common.errors import InputError
from ocr_common.labels import UNREADABLE
from ocr_common.text import canonical
from toss.evaluation import protocols
from toss.evaluation.lexicon import MAX_DISTANCE, Lexicon
from toss.evaluation.protocols import Prediction, Truth, Verdict

Photo = tuple[str, list[Truth], list[Prediction]]
_LEXICON_KINDS = ('strong', 'weak', 'generic', 'full')


def _vertices(polygon: Any) -> np.ndarray:
    return np.asarray(polygon, float).reshape(-1, 2)


def _numbers(values: Any) -> list[Any]:
    return values.tolist() if hasattr(values, 'tolist') else list(values)


class _Source(NamedTuple):
    """A lexicon's file, or for the strong kind the pattern of each photo's."""

    file: str
    kind: str
    pair_list: str | None = None

    def exists(self) -> bool:
        if self.kind != 'strong':
            return Path(self.file).is_file()
        return next(glob.iglob(glob.escape(self.file).replace('{stem}', '*')), None) is not None  # noqa: PTH207

    def corrected(self, photos: Sequence[Photo]) -> Iterator[list[Prediction]]:
        limit = None if self.kind == 'generic' else MAX_DISTANCE
        for group in [[photo] for photo in photos] if self.kind == 'strong' else [list(photos)]:
            stem = Path(group[0][0]).stem
            pairs = self.pair_list and self.pair_list.replace('{stem}', stem)
            lexicon = Lexicon(self.file.replace('{stem}', stem), pairs)
            nearest = iter(lexicon.nearest([word.text for *_, words in group for word in words], limit))
            for *_, words in group:
                yield [word._replace(text=text) for word in words if (text := next(nearest)) is not None]


class SpottingMetric(BaseMetric):
    """Scores the words that the model returns, and also their best part by score (`best_hmean`).

    `lexicon` is a file or, if `lexicon_kind` is strong, a pattern in which {stem} is the photo's name.
    `pair_list` likewise. `lexicons` names further ones under `lexicon_root` by their kind, for figures such as
    `point_weak/hmean`. One of those that is missing gives a warning.
    """

    name: str
    placement: str | None = None

    def __init__(
        self,
        lexicon: str | None = None,
        lexicon_kind: str = 'full',
        pair_list: str | None = None,
        word_spotting: bool = False,
        prefix: str | None = None,
        collect_device: str = 'cpu',
        lexicons: Mapping[str, str] | None = None,
        lexicon_root: str = '',
    ) -> None:
        if lexicon_kind not in _LEXICON_KINDS:
            raise InputError(f'lexicon_kind must be one of {_LEXICON_KINDS}, not {lexicon_kind!r}.')
        super().__init__(collect_device, prefix or (f'{self.name}_{lexicon_kind}' if lexicon else self.name))
        self.source = _Source(lexicon, lexicon_kind, pair_list) if lexicon else None
        self.further = [_Source(str(Path(lexicon_root, file)), kind) for kind, file in (lexicons or {}).items()]
        self.word_spotting = word_spotting
        if self.source and not self.source.exists():
            raise InputError(f'There is no lexicon {lexicon}.')

    def judge(self, truths: Sequence[Truth], predictions: Sequence[Prediction]) -> list[Verdict]:
        raise NotImplementedError

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        for sample in data_samples:
            labelled, found = sample['gt_instances'], sample['pred_instances']
            texts = labelled.get('texts', [])
            if self.placement and len(labelled.get('polygons', [])) != len(texts):
                raise InputError(f'{type(self).__name__} needs polygons. For word lists, use TranscriptionMetric.')
            outlines, flags = (
                labelled.get('polygons', [()] * len(texts)),
                labelled.get('ignored', [False] * len(texts)),
            )
            truths = [
                Truth(canonical(text), _vertices(polygon), bool(ignored) or text == UNREADABLE)
                for text, polygon, ignored in zip(texts, outlines, flags)
            ]
            polygons = [_vertices(polygon) for polygon in found['polygons']]
            points = _numbers(found['points']) if 'points' in found else map(protocols.word_centre, polygons)
            columns = (map(canonical, found['texts']), _numbers(found['scores']), map(np.array, points), polygons)
            self.results.append((sample.get('img_path', ''), truths, list(map(Prediction, *columns))))

    def evaluate(self, size: int) -> dict[str, float]:
        """The further lexicons' figures go under prefixes of their own."""
        scores = super().evaluate(size)
        return {key.replace(f'{self.prefix}/_', f'{self.prefix}_'): value for key, value in scores.items()}

    def compute_metrics(self, results: Sequence[Photo]) -> dict[str, float]:
        # MMEngine's collection turns named tuples into plain ones.
        results = [
            (path, [Truth(*t) for t in truths], [Prediction(*p) for p in found]) for path, truths, found in results
        ]
        scores = self._scores(results, self.source, str(self.prefix))
        for source in self.further:
            further = self._scores(results, source, f'{self.prefix}_{source.kind}')
            scores |= {f'_{source.kind}/{name}': value for name, value in further.items()}
        return scores

    def _scores(self, results: Sequence[Photo], source: _Source | None, prefix: str) -> dict[str, float]:
        if source and not source.exists():
            print_log(f'There is no lexicon {source.file}, so {prefix} has no figures.', 'current', logging.WARNING)
            return {}
        truths = [truths for _, truths, _ in results]
        found = list(source.corrected(results)) if source else [words for *_, words in results]
        if self.word_spotting:
            truths = [[protocols.for_word_spotting(truth) for truth in photo] for photo in truths]
            found = [[word._replace(text=protocols.plain_word(word.text)) for word in words] for words in found]
        total = sum(not truth.ignored for photo in truths for truth in photo)

        def at(threshold: float) -> tuple[dict[str, float], list[Verdict]]:
            kept = ([word for word in words if word.score >= threshold] for words in found)
            verdicts = [verdict for photo in zip(truths, kept) for verdict in self.judge(*photo)]
            right = [verdict for verdict in verdicts if verdict.right]
            scores = {
                'precision': len(right) / max(len(verdicts), 1),
                'recall': len(right) / max(total, 1),
                'hmean': 2 * len(right) / max(len(verdicts) + total, 1),
            }
            if self.placement:
                scores[self.placement] = sum(verdict.well_placed for verdict in right) / max(len(right), 1)
            return scores, verdicts

        scores, verdicts = at(0)
        ranked = sorted(verdicts, key=lambda verdict: -verdict.score)
        sweep = np.cumsum([verdict.right for verdict in ranked]) / (np.arange(len(ranked)) + 1 + total)
        best = ranked[int(sweep.argmax())].score if ranked else 0.0
        # Polygons pair up differently once the weaker ones are gone, so the best threshold is scored afresh.
        best_hmean, best = max((at(best)[0]['hmean'], best), (scores['hmean'], 0.0))
        return scores | {'best_hmean': best_hmean, 'best_threshold': best}


@METRICS.register_module()
class SpottingPointMetric(SpottingMetric):
    """The single-point protocol of SPTS. `inside` is the share of right words whose point lies in the word."""

    name, placement = 'point', 'inside'

    def judge(self, truths: Sequence[Truth], predictions: Sequence[Prediction]) -> list[Verdict]:
        return protocols.judge_points(truths, predictions)


@METRICS.register_module()
class SpottingPolygonMetric(SpottingMetric):
    """ICDAR's protocol, by default as loose as MANGO's. `tight` is the share of right words with an IoU of 0.5."""

    name, placement = 'polygon', 'tight'

    def __init__(self, iou: float = 0.1, ignored_share: float = 0.1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.iou, self.ignored_share = iou, ignored_share

    def judge(self, truths: Sequence[Truth], predictions: Sequence[Prediction]) -> list[Verdict]:
        return protocols.judge_polygons(truths, predictions, self.iou, self.ignored_share)


@METRICS.register_module()
class TranscriptionMetric(SpottingMetric):
    """For labels without locations: compares the list of words read with the list of words given."""

    name = 'words'

    def judge(self, truths: Sequence[Truth], predictions: Sequence[Prediction]) -> list[Verdict]:
        return protocols.judge_transcriptions(truths, predictions)
