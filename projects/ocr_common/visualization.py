"""MMOCR's visualiser and hook, for shaped text, labels without boxes, and images that have no file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.dist import get_dist_info
from mmengine.runner import Runner
from mmocr.engine import VisualizationHook
from mmocr.registry import HOOKS, VISUALIZERS
from mmocr.visualization import BaseLocalVisualizer

from ocr_common.drawing import BLUE, GREEN, RED, draw_reading, draw_words
from ocr_common.images import write_image
from ocr_common.text import canonical


def _draw_recognition(image: np.ndarray, truth: Any, prediction: Any) -> np.ndarray:
    captions = [] if truth is None else [(truth.item, BLUE)]
    if prediction is not None:
        wrong = truth is not None and canonical(truth.item) != canonical(prediction.item)
        captions.append((prediction.item, RED if wrong else GREEN))
    return draw_reading(image, captions)


def _draw_spotting(image: np.ndarray, truth: Any, prediction: Any) -> np.ndarray:
    panels = [
        draw_words(image, words.get('texts', []), words.get('polygons', []), np.array(words.get('points', [])), colour)
        for words, colour in ((truth, BLUE), (prediction, GREEN))
        if words is not None
    ]
    return np.hstack(panels or [image])


@VISUALIZERS.register_module()
class ShapedTextVisualizer(BaseLocalVisualizer):
    """Draws recognition and spotting samples: the truth in blue, and the prediction in green or, if wrong, red."""

    def add_datasample(
        self,
        name: str,
        image: np.ndarray,
        data_sample: Any = None,
        draw_gt: bool = True,
        draw_pred: bool = True,
        show: bool = False,
        wait_time: float = 0,
        out_file: str | None = None,
        pred_score_thr: float = 0,
        step: int = 0,
    ) -> np.ndarray:
        """`image` and the result are RGB. The model's own threshold has already been applied."""
        fields = {} if data_sample is None else dict(data_sample.items())
        kind = 'text' if 'gt_text' in fields or 'pred_text' in fields else 'instances'
        truth = fields.get(f'gt_{kind}') if draw_gt else None
        prediction = fields.get(f'pred_{kind}') if draw_pred else None
        if kind == 'text' and truth is not None and 'item' not in truth:
            truth = None
        draw = _draw_recognition if kind == 'text' else _draw_spotting
        picture = draw(np.ascontiguousarray(image[..., ::-1]), truth, prediction)
        if out_file:
            write_image(Path(out_file), picture)
        picture = np.ascontiguousarray(picture[..., ::-1])
        if show:
            self.show(picture, win_name=name, wait_time=wait_time)
        else:
            self.add_image(name, picture, step)
        self.set_image(picture)
        return picture


@HOOKS.register_module()
class BatchVisualizationHook(VisualizationHook):
    """Draws on the images in the batch, so synthetic and LMDB samples work. Numbers keep equal names apart."""

    _drawn = 0

    def after_val_iter(self, runner: Runner, batch_idx: int, data_batch: Any, outputs: Sequence[Any]) -> None:
        if batch_idx % self.interval == 0:
            self.after_test_iter(runner, batch_idx, data_batch, outputs)

    def after_test_iter(self, runner: Runner, batch_idx: int, data_batch: Any, outputs: Sequence[Any]) -> None:
        if not self.enable:
            return
        rank, ranks = get_dist_info()
        for pixels, sample in zip(data_batch['inputs'], outputs):
            self._visualizer.add_datasample(
                Path(sample.get('img_path') or 'image').stem,
                pixels.permute(1, 2, 0).numpy()[..., ::-1],
                sample,
                draw_gt=self.draw_gt,
                draw_pred=self.draw_pred,
                show=self.show,
                wait_time=self.wait_time,
                step=self._drawn * ranks + rank,
            )
            self._drawn += 1
