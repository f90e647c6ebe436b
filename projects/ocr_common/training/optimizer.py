"""The Muon optimiser, and a schedule that fits itself to the length of the run."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from mmengine.optim import _ParamScheduler
from mmengine.registry import OPTIMIZERS, PARAM_SCHEDULERS
from torch import Tensor
from torch.optim import AdamW

from ocr_common.precision import has_bfloat16


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps take the singular values of [N, rows, columns] close to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    matrices = matrices / (torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True) + 1e-12)
    if has_bfloat16(matrices.device.type):
        matrices = matrices.bfloat16()
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


@OPTIMIZERS.register_module(name='MuonAdamW')
class Muon(AdamW):
    """Orthogonalised momentum (Jordan et al., 2024) for matrices and filters, and AdamW for the rest.

    Updates are scaled to AdamW's usual size, so one learning rate serves both. Only matrices decay.
    """

    def __init__(self, params: Iterable[Any], lr: float, weight_decay: float = 0.05, momentum: float = 0.95) -> None:
        super().__init__(params, lr, betas=(0.9, 0.98), weight_decay=0, foreach=True)
        self.matrix_decay, self.momentum = weight_decay, momentum

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for parameter in group['params']:
                if parameter.grad is not None and parameter.ndim > 1 and min(parameter.shape[:2]) >= 16:
                    by_shape[parameter.shape].append(parameter)
            for parameters in by_shape.values():
                self._step_matrices(parameters, group['lr'])
        super().step()

    def _step_matrices(self, parameters: list[Tensor], lr: float) -> None:
        directions = []
        for parameter in parameters:
            state, gradient = self.state[parameter], parameter.grad
            assert gradient is not None
            if not state:
                state.update(step=torch.zeros(()), velocity=torch.zeros_like(parameter))
            gradient.lerp_(state['velocity'].lerp_(gradient, 1 - self.momentum), self.momentum)
            # Filters are stored channels-last; flattening them in that order needs no copy.
            directions.append(gradient.movedim(1, -1).flatten(1))
            parameter.grad = None  # so that AdamW passes it over
        updates = _orthogonalise(torch.stack(directions))
        for parameter, update in zip(parameters, updates):
            target = parameter.mul_(1 - lr * self.matrix_decay).movedim(1, -1)
            target.sub_(update.reshape(target.shape), alpha=lr * 0.2 * max(update.shape) ** 0.5)


@PARAM_SCHEDULERS.register_module()
class WarmupDecayLR(_ParamScheduler):
    """Rises for `warmup` steps, holds, and from the share `decay_from` of the run goes to `final` times the rate.

    It falls in a straight line or, if `abrupt`, at once.
    """

    def __init__(
        self,
        optimizer: Any,
        warmup: int = 100,
        decay_from: float = 0.5,
        final: float = 0.02,
        abrupt: bool = False,
        **kwargs: Any,
    ) -> None:
        self.warmup, self.decay_from, self.final, self.abrupt = warmup, decay_from, final, abrupt
        super().__init__(optimizer, 'lr', **kwargs)

    def _get_value(self) -> list[float]:
        left = (1 - self.last_step / (self.end - self.begin)) / (1 - self.decay_from)
        decay = 1 if left > 1 else self.final if self.abrupt else self.final + (1 - self.final) * left
        return [rate * min(1, (self.last_step + 1) / max(self.warmup, 1)) * decay for rate in self.base_values]
