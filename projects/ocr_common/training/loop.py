"""The training loop for `PositionalBatchSampler`."""

import os
from typing import Any

import torch
from mmengine.runner import IterBasedTrainLoop, Runner
from mmocr.registry import LOOPS
from torch.optim import Optimizer

from ocr_common.errors import InputError
from ocr_common.memory import keep_freed_memory
from ocr_common.training.sampler import PositionalBatchSampler


def _zero_non_finite_gradients(optimizer: Optimizer, *_: Any) -> None:
    for group in optimizer.param_groups:
        for parameter in group['params']:
            if parameter.grad is not None:
                parameter.grad.nan_to_num_(0, 0, 0)


@LOOPS.register_module()
class PositionalTrainLoop(IterBasedTrainLoop):
    """Runs to the end of the data set, or to `max_iters`. MMEngine's own loop replays every batch to resume."""

    def __init__(self, runner: Runner, dataloader: Any, max_iters: int | None = None, val_interval: int = 1000) -> None:
        super().__init__(runner, dataloader, 0, val_interval=val_interval)
        self.batches = self.dataloader.batch_sampler
        if not isinstance(self.batches, PositionalBatchSampler):
            raise InputError("Set train_dataloader.batch_sampler to dict(type='PositionalBatchSampler').")
        self._max_iters = min(max_iters or len(self.batches), len(self.batches))
        del self.dataloader_iterator  # it began at step 0, before a checkpoint could say where to resume

    def _leave_cores_to_workers(self) -> None:
        """Threads that compete with the data workers for a core spend their time waiting for each other."""
        spare = (os.cpu_count() or 1) - self.dataloader.num_workers
        torch.set_num_threads(max(1, min(torch.get_num_threads(), spare)))

    def run(self) -> torch.nn.Module:
        runner = self.runner
        self._leave_cores_to_workers()
        keep_freed_memory()
        runner.optim_wrapper.optimizer.register_step_pre_hook(_zero_non_finite_gradients)
        runner.call_hook('before_train')
        runner.call_hook('before_train_epoch')
        self.batches.first_step = self._iter
        runner.model.train()
        for batch in self.dataloader:
            if self._iter >= self._max_iters or self.stop_training:
                break
            self.run_iter(batch)
            if runner.val_loop is not None and (self._iter % self.val_interval == 0 or self._iter == self._max_iters):
                runner.val_loop.run()
                runner.model.train()
        runner.call_hook('after_train_epoch')
        runner.call_hook('after_train')
        return runner.model
