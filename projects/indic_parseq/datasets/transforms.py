"""Transforms for word crops."""

import random
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmengine.structures import LabelData
from mmocr.registry import TRANSFORMS
from mmocr.structures import TextRecogDataSample

from indic_parseq.models.preprocessor import resize_crop
from ocr_common.images import resize
from ocr_common.text import canonical

_WORKING_HEIGHT = 48


@TRANSFORMS.register_module()
class JitterCrop(BaseTransform):
    """Move a crop's corners by up to `amount` of its height, mostly outwards. Reads and writes `img`."""

    def __init__(self, amount: float = 0.2) -> None:
        self.amount = amount

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        crop = results['img']
        if min(crop.shape[:2]) > _WORKING_HEIGHT:  # so that blur and noise are as strong on large crops
            scale = _WORKING_HEIGHT / min(crop.shape[:2])
            crop = resize(crop, round(crop.shape[1] * scale), round(crop.shape[0] * scale))
        height, width = crop.shape[:2]
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
        outwards = np.array([random.uniform(-0.2, 1) for _ in range(8)], np.float32).reshape(4, 2) * (2 * corners - 1)
        corners *= (width, height)
        matrix = cv2.getPerspectiveTransform(corners + outwards * self.amount * min(height, width), corners)
        results['img'] = cv2.warpPerspective(crop, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
        return results


@TRANSFORMS.register_module()
class WobbleCrop(BaseTransform):
    """Bend the strokes of a share of the crops, as another hand or font would. Reads and writes `img`."""

    def __init__(self, share: float = 0.3, amount: float = 0.025) -> None:
        self.share, self.amount = share, amount

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        if random.random() < self.share:
            height, width = results['img'].shape[:2]
            moves = np.random.normal(0, self.amount * height, (4, 2 + 4 * width // height, 2)).astype(np.float32)
            places = cv2.resize(moves, (width, height), interpolation=cv2.INTER_CUBIC)
            places[..., 0] += np.arange(width, dtype=np.float32)
            places[..., 1] += np.arange(height, dtype=np.float32)[:, None]
            results['img'] = cv2.remap(results['img'], places, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        return results


@TRANSFORMS.register_module()
class PackWordInputs(BaseTransform):
    """Pack a crop with its label in canonical form, which makes MMOCR's own metrics right too.

    The model resizes crops itself; a `size` (height, width) has the data workers do it instead.
    Reads `img`, and `instances` and `language` if they are there. Writes `inputs` and `data_samples`.
    """

    def __init__(self, size: Sequence[int] | None = None) -> None:
        self.size = size

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        crop = resize_crop(results['img'], self.size) if self.size else np.ascontiguousarray(results['img'])
        sample = TextRecogDataSample(metainfo={key: results[key] for key in ('img_path', 'language') if key in results})
        if results.get('instances'):
            sample.gt_text = LabelData(item=canonical(results['instances'][0]['text']))
        return {'inputs': torch.from_numpy(crop).permute(2, 0, 1), 'data_samples': sample}
