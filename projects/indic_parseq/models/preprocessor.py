"""Word crops of any size to a batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from mmengine.model import BaseDataPreprocessor
from mmocr.registry import MODELS
from mmocr.structures import TextRecogDataSample
from PIL import Image

TALL = 1.5  # height over width


def resize_crop(crop: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """To (height, width). Pillow's bicubic filter, since published checkpoints were trained on it."""
    if crop.shape[:2] == tuple(size):
        return crop
    return np.array(Image.fromarray(crop).resize((size[1], size[0]), Image.Resampling.BICUBIC))


@MODELS.register_module()
class WordDataPreprocessor(BaseDataPreprocessor):
    """BGR uint8 crops to RGB in -1..1. Outside training a tall crop also gives both its quarter turns.

    Each sample's `views` says how many images of the batch are its own.
    """

    def __init__(self, image_size: Sequence[int] = (32, 128)) -> None:
        super().__init__(non_blocking=True)
        self.image_size = image_size

    def stack(self, crops: Sequence[np.ndarray]) -> torch.Tensor:
        """[H, W, 3] crops -> [B, 3, height, width]"""
        batch = torch.from_numpy(np.stack([resize_crop(crop, self.image_size) for crop in crops]))
        return self._normalised(batch.permute(0, 3, 1, 2))

    def _normalised(self, batch: torch.Tensor) -> torch.Tensor:
        return batch.to(self.device, non_blocking=True).flip(1) / 127.5 - 1

    def forward(self, data: dict[str, Any], training: bool = False) -> dict[str, Any]:
        samples = data.get('data_samples') or [TextRecogDataSample() for _ in data['inputs']]
        if training and getattr(data['inputs'], 'shape', ())[2:] == tuple(self.image_size):
            return {'inputs': self._normalised(data['inputs']), 'data_samples': samples}
        views = []
        for pixels, sample in zip(data['inputs'], samples):
            crop = pixels.permute(1, 2, 0).cpu().numpy()
            turns = (0, 1, 3) if not training and crop.shape[0] > TALL * crop.shape[1] else (0,)
            views += [np.rot90(crop, turn) if turn else crop for turn in turns]
            if not training:
                sample.set_metainfo({'views': len(turns)})
        return {'inputs': self.stack(views), 'data_samples': samples}
