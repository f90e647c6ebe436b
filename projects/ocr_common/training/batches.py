"""Training samples to a batch."""

from collections.abc import Sequence
from typing import Any

from mmengine.dataset import pseudo_collate
from mmengine.registry import FUNCTIONS
from torch.utils.data import default_collate


@FUNCTIONS.register_module()
def stacked_collate(samples: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Images of one size become one [B, 3, H, W] tensor, as a worker hands over each tensor at a cost."""
    batch = pseudo_collate(samples)
    if len({image.shape for image in batch['inputs']}) == 1:
        batch['inputs'] = default_collate([image.permute(1, 2, 0) for image in batch['inputs']]).permute(0, 3, 1, 2)
    return batch
