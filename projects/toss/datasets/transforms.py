"""Transforms that need no locations, and so must keep the whole picture."""

import math
import random
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmengine.structures import InstanceData
from mmocr.registry import TRANSFORMS
from mmocr.structures import TextSpottingDataSample

from ocr_common.images import resize
from ocr_common.labels import is_counted
from toss.models.preprocessor import MEAN


@TRANSFORMS.register_module()
class FitWholeImage(BaseTransform):
    """Turn, stretch and scale an image at random, so that all of it lies on a canvas of `size` (width, height).

    It is turned by up to `angle` degrees, stretched towards the canvas's shape by up to `stretch`, and fills a share
    between `fill` and 1 of the canvas's side. Reads and writes `img`; writes `img_shape`.
    """

    def __init__(self, size: Sequence[int], angle: float = 10, stretch: float = 1.3, fill: float = 0.85) -> None:
        self.size, self.angle, self.stretch, self.fill = tuple(size), angle, stretch, fill

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        image, canvas = results['img'], np.array(self.size)
        height, width = image.shape[:2]
        stretch = np.clip(canvas[0] / canvas[1] * height / width, 1 / self.stretch, self.stretch) ** random.uniform(
            0.3, 1
        )
        angle = math.radians(random.triangular(-self.angle, self.angle)) if random.random() < 0.5 else 0
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        sides = np.array([width * stretch, height])
        sides *= (canvas / (abs(turn) @ sides)).min() * random.uniform(self.fill, 1)
        sides = np.maximum(sides.astype(int), 1)
        slack = np.maximum(canvas - abs(turn) @ sides, 0)
        offset = (canvas - turn @ sides) / 2 + slack * [random.uniform(-0.5, 0.5) for _ in range(2)]
        matrix = np.column_stack([turn, offset.round()])
        results['img'] = cv2.warpAffine(resize(image, *sides), matrix, self.size, borderValue=(MEAN,) * 3)
        results['img_shape'] = results['img'].shape[:2]
        return results


@TRANSFORMS.register_module()
class PackTranscriptions(BaseTransform):
    """Pack an image with its words alone. Reads `img` and `instances`; writes `inputs` and `data_samples`."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        words = results.get('instances', [])
        meta = {key: results[key] for key in ('img_path', 'ori_shape', 'img_shape') if key in results}
        sample = TextSpottingDataSample(metainfo=meta)
        sample.gt_instances = InstanceData(
            texts=[word['text'] for word in words],
            alternatives=[word.get('alternatives', []) for word in words],
            caseless=[word.get('caseless', False) for word in words],
            ignored=[not is_counted(word) for word in words],
        )
        return {
            'inputs': torch.from_numpy(np.ascontiguousarray(results['img'])).permute(2, 0, 1),
            'data_samples': sample,
        }
