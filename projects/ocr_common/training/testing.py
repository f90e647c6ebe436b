"""The loop of `tools/test.py`."""

from typing import Any

import torch
from mmengine.device import get_device
from mmengine.runner import TestLoop
from mmocr.registry import LOOPS

from ocr_common.memory import keep_freed_memory
from ocr_common.threads import side_by_side


@LOOPS.register_module()
class SideBySideTestLoop(TestLoop):
    """A CPU predicts several batches at once, ahead of the hooks. So the log's `data_time` includes predicting."""

    @torch.no_grad()
    def _predict(self, batch: Any) -> tuple[Any, Any]:
        return batch, self.runner.model.test_step(batch)

    def run(self) -> dict[str, Any]:
        if get_device() != 'cpu' or self.fp16:
            return super().run()
        runner = self.runner
        keep_freed_memory()
        runner.call_hook('before_test')
        runner.call_hook('before_test_epoch')
        runner.model.eval()
        for number, (batch, outputs) in enumerate(side_by_side(self._predict, self.dataloader)):
            runner.call_hook('before_test_iter', batch_idx=number, data_batch=batch)
            self.evaluator.process(data_samples=outputs, data_batch=batch)
            runner.call_hook('after_test_iter', batch_idx=number, data_batch=batch, outputs=outputs)
        metrics = self.evaluator.evaluate(len(self.dataloader.dataset))
        runner.call_hook('after_test_epoch', metrics=metrics)
        runner.call_hook('after_test')
        return metrics
