"""Transforms that both models use."""

import random
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmocr.registry import TRANSFORMS

from ocr_common.images import read_image
from ocr_common.synthesis.camera import photograph


@TRANSFORMS.register_module()
class LoadUprightImage(BaseTransform):
    """Decode an image exactly as the commands do. A damaged file is an error, never swapped for another.

    Reads `img_path`, unless the data set has supplied `img`. Writes `img`, `img_shape` and `ori_shape`.
    """

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if 'img' not in results:
            results['img'] = read_image(results['img_path'])
        results['img_shape'] = results['ori_shape'] = results['img'].shape[:2]
        return results


@TRANSFORMS.register_module()
class Rephotograph(BaseTransform):
    """Other colours, light, focus and noise for a real image. Reads and writes `img`."""

    def __init__(self, harshness: float = 0.5, recolour: float = 0.3) -> None:
        self.harshness, self.recolour = harshness, recolour

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        rng, image = random.Random(random.getrandbits(64)), results['img']
        if rng.random() < self.recolour:
            image = np.ascontiguousarray(image[..., rng.sample(range(3), 3)])
        if rng.random() < self.recolour / 2:
            image = cv2.bitwise_not(image)
        results['img'] = photograph(image, rng, self.harshness)
        return results
