"""The training loop for `PositionalBatchSampler`."""

import math
import os
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.runner import IterBasedTrainLoop, Runner
from mmocr.registry import LOOPS
from torch.optim import Optimizer

from ocr_common.errors import InputError
from ocr_common.memory import keep_freed_memory
from ocr_common.threads import torch_threads
from ocr_common.training.sampler import PositionalBatchSampler

_MOST_FAILURES = 50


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
        self.failures = 0
        self.batches = self.dataloader.batch_sampler
        if not isinstance(self.batches, PositionalBatchSampler):
            raise InputError("Set train_dataloader.batch_sampler to dict(type='PositionalBatchSampler').")
        self._max_iters = min(max_iters or len(self.batches), len(self.batches))
        del self.dataloader_iterator  # it began at step 0, before a checkpoint could say where to resume

    def _threads_beside_workers(self) -> int:
        """Threads that compete with the data workers for a core spend their time waiting for each other."""
        spare = (os.cpu_count() or 1) // int(os.environ.get('LOCAL_WORLD_SIZE', 1)) - self.dataloader.num_workers
        return max(1, min(torch.get_num_threads(), spare))

    def run_iter(self, data_batch: Any) -> None:
        runner, model = self.runner, self.runner.model
        runner.call_hook('before_train_iter', batch_idx=self._iter, data_batch=data_batch)
        # Dropout and permutations follow from the step too, so that a resumed run is the same run.
        torch.manual_seed(hash((runner.seed, runner.rank, self._iter)))
        statistics = [buffer for buffer in model.buffers() if buffer.is_floating_point()]
        before = torch.cat([torch.zeros(0, device=get_device()), *(buffer.flatten() for buffer in statistics)])
        losses = model.train_step(data_batch, optim_wrapper=runner.optim_wrapper)
        self.failures = 0 if math.isfinite(losses['loss'].item()) else self.failures + 1
        if self.failures:  # its gradients were zeroed, but batch norms learn on the way forwards
            for buffer, saved in zip(statistics, before.split([buffer.numel() for buffer in statistics])):
                buffer.copy_(saved.view_as(buffer))
            runner.logger.warning(f'The loss of step {self._iter + 1} is not finite, so nothing is learnt from it.')
        if self.failures >= _MOST_FAILURES:
            raise InputError(f'{self.failures} losses in a row were not finite. Try a lower learning rate.')
        runner.call_hook('after_train_iter', batch_idx=self._iter, data_batch=data_batch, outputs=losses)
        self._iter += 1

    def run(self) -> torch.nn.Module:
        with torch_threads(self._threads_beside_workers()):
            return self._train()

    def _train(self) -> torch.nn.Module:
        runner = self.runner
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
