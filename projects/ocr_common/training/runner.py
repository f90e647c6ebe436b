"""MMEngine's runner, for several processes on CPUs and for runs that are killed while they save."""

from pathlib import Path
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.dist import is_distributed, is_main_process
from mmengine.model import MMDistributedDataParallel
from mmengine.registry import RUNNERS
from mmengine.runner import Runner

from ocr_common.weights import last_checkpoint


@RUNNERS.register_module()
class DependableRunner(Runner):
    """MMOCR's `train.py` and `test.py` use it where a config sets `runner_type`."""

    _resume: bool
    _load_from: str | None

    def setup_env(self, env_cfg: dict[str, Any]) -> None:
        if self.distributed and get_device() == 'cpu' and not is_distributed():  # MMEngine would ask for a GPU
            torch.distributed.init_process_group('gloo')
        super().setup_env(env_cfg)

    def wrap_model(self, model_wrapper_cfg: dict[str, Any] | None, model: torch.nn.Module) -> torch.nn.Module:
        if self.distributed and get_device() == 'cpu' and model_wrapper_cfg is None:
            unused = self.cfg.get('find_unused_parameters', False)
            return MMDistributedDataParallel(module=model, broadcast_buffers=False, find_unused_parameters=unused)
        return super().wrap_model(model_wrapper_cfg, model)

    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **kwargs: Any) -> None:
        """A checkpoint has its name only once it is whole."""
        if not Path(out_dir).is_dir():  # another storage backend
            super().save_checkpoint(out_dir, filename, *args, **kwargs)
            return
        super().save_checkpoint(out_dir, '.unfinished.pth', *args, **kwargs)
        if is_main_process():
            Path(out_dir, '.unfinished.pth').replace(Path(out_dir, filename))

    def load_or_resume(self) -> None:
        """Resuming goes on with this run. MMEngine would resume the other run that `load_from` names."""
        if self._resume and not self._has_loaded:
            named = Path(self._load_from).resolve() if self._load_from else None
            if named is None or named.parent != Path(self.work_dir).resolve():
                if latest := last_checkpoint(Path(self.work_dir)):
                    self._load_from = str(latest)
                elif named is None or named.suffix == '.safetensors':
                    self._resume = False
        super().load_or_resume()
