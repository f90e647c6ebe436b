"""The permutation language modelling loss."""

from typing import Any

import torch
import torch.nn.functional as F
from mmocr.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class PermutationModuleLoss(nn.Module):
    """The mean cross entropy over every trained token of `permutations` orders. MMOCR passes `dictionary` too."""

    def __init__(self, permutations: int = 6, script_weight: float = 0.1, **_: Any) -> None:
        super().__init__()
        self.permutations, self.script_weight = permutations, script_weight

    def forward(self, logits: Tensor, ids: Tensor, script_log_probs: Tensor, script: Tensor) -> dict[str, Tensor]:
        """logits [B, K, T, C]; ids [B, T], all 0 for a label that is left out; script_log_probs [B, scripts]."""
        characters = ids > 0
        labelled = characters[:, :1]
        with_end = torch.cat([labelled, characters[:, :-1]], 1)
        # Only forwards and backwards train the end token: with gaps in the context it cannot be placed.
        teaches_end = torch.arange(logits.shape[1], device=ids.device)[:, None] < 2
        trained = torch.where(teaches_end, with_end[:, None], characters[:, None])
        entropies = F.cross_entropy(logits.flatten(0, 2), ids[:, None].expand_as(trained).flatten(), reduction='none')
        losses = {'loss_ce': (entropies * trained.flatten()).sum() / trained.sum().clamp(min=1)}
        if script_log_probs.shape[1] > 1:
            losses['loss_script'] = (
                -self.script_weight * (script_log_probs.gather(1, script[:, None]) * labelled).mean()
            )
        return losses
