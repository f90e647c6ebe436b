"""Batches for the network. Outside training, a pyramid of scales, since words come in every size."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.model import BaseDataPreprocessor
from mmocr.registry import MODELS
from mmocr.structures import TextSpottingDataSample
from torch import Tensor

from ocr_common.images import resize

MEAN, DEVIATION = 0.45 * 255, 0.225 * 255
MULTIPLE = 32


def _normalised(pixels: Tensor) -> Tensor:
    return pixels.float().sub_(MEAN).div_(DEVIATION)


@MODELS.register_module()
class PyramidDataPreprocessor(BaseDataPreprocessor):
    """Takes BGR uint8 images of any size.

    The first level is as large as `short_side`, `long_side` and `max_zoom` allow. Each of up to `levels` is
    `ratio` times smaller than the one before. In training, images keep the size that the pipeline gave them.
    """

    def __init__(
        self, short_side: int = 768, long_side: int = 2048, max_zoom: float = 100, levels: int = 1, ratio: float = 2.0
    ) -> None:
        super().__init__(non_blocking=True)
        self.short_side, self.long_side, self.max_zoom = short_side, long_side, max_zoom
        self.levels, self.ratio = levels, ratio

    def stack(self, images: Sequence[np.ndarray]) -> Tensor:
        """[H, W, 3] images -> [B, 3, H, W] RGB, padded at the right and the bottom."""
        height, width = (-(-max(image.shape[axis] for image in images) // MULTIPLE) * MULTIPLE for axis in (0, 1))
        batch = np.full((len(images), height, width, 3), round(MEAN), np.uint8)
        for canvas, image in zip(batch, images):
            canvas[: image.shape[0], : image.shape[1]] = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        return _normalised(torch.from_numpy(batch).to(self.device, non_blocking=True).permute(0, 3, 1, 2))

    def _pyramid(self, image: np.ndarray) -> list[np.ndarray]:
        height, width = image.shape[:2]
        scale = min(self.short_side / min(height, width), self.long_side / max(height, width), self.max_zoom)
        levels = []
        for _ in range(self.levels):
            levels.append(resize(image, max(1, round(width * scale)), max(1, round(height * scale))))
            image, scale = levels[-1] if scale < 1 else image, scale / self.ratio
        return levels

    def forward(self, data: dict[str, Any], training: bool = False) -> dict[str, Any]:
        """Outside training `inputs` is a list of batches, and each sample gets its `level_shapes`."""
        given = data['inputs']
        samples = data.get('data_samples') or [TextSpottingDataSample() for _ in given]
        if training and isinstance(given, Tensor) and not any(side % MULTIPLE for side in given.shape[2:]):
            return {'inputs': _normalised(given.to(self.device, non_blocking=True).flip(1)), 'data_samples': samples}
        images = [pixels.permute(1, 2, 0).cpu().numpy() for pixels in given]
        if training:
            return {'inputs': self.stack(images), 'data_samples': samples}
        pyramids = [self._pyramid(np.ascontiguousarray(image)) for image in images]
        for sample, image, pyramid in zip(samples, images, pyramids):
            shapes = {'level_shapes': [level.shape[:2] for level in pyramid]}
            sample.set_metainfo(shapes | {'ori_shape': sample.get('ori_shape', image.shape[:2])})
        return {'inputs': [self.stack(level) for level in zip(*pyramids)], 'data_samples': samples}
