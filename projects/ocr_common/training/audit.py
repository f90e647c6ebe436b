"""Counts and names, before the first step, the labels that the model cannot be trained on."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner
from mmocr.registry import HOOKS

from ocr_common.errors import InputError
from ocr_common.labels import is_counted
from ocr_common.synthesis.dataset import SyntheticDataset
from ocr_common.text import canonical

_SYNTHETIC_SAMPLES = 40
_FAULTS_SHOWN = 20


def _leaves(dataset: Any) -> Iterator[Any]:
    inner = getattr(dataset, 'datasets', None) or ([dataset.dataset] if hasattr(dataset, 'dataset') else [])
    if not inner:
        yield dataset
    for wrapped in inner:
        yield from _leaves(wrapped)


@HOOKS.register_module()
class LabelAuditHook(Hook):
    """Logs each cause with its count, and lists every such label in `unusable_labels.txt` in the work folder."""

    priority = 'HIGHEST'

    def before_train(self, runner: Runner) -> None:
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        unusable: dict[str, list[str]] = defaultdict(list)
        total = usable = 0
        for dataset in _leaves(runner.train_dataloader.dataset):
            for index in range(_SYNTHETIC_SAMPLES if isinstance(dataset, SyntheticDataset) else len(dataset)):
                info = dataset.get_data_info(index % len(dataset))
                for instance in filter(is_counted, info['instances']):
                    faults = model.label_faults(canonical(instance['text']))
                    total, usable = total + 1, usable + (not faults)
                    for fault in faults:
                        unusable[fault].append(f'{instance["text"]!r} in {info.get("img_path", index)}')
        model.labels_audited = True
        runner.logger.info(f'Checked {total:,} labels: {total - usable:,} cannot be trained on.')
        causes = sorted(unusable.items(), key=lambda cause: -len(cause[1]))
        for fault, labels in causes[:_FAULTS_SHOWN]:
            runner.logger.warning(f'Left out of training, {fault}: {len(labels):,}, such as {labels[0]}')
        if causes and runner.rank == 0:
            path = f'{runner.work_dir}/unusable_labels.txt'
            with open(path, 'w', encoding='utf-8') as listing:  # noqa: PTH123
                listing.writelines(f'{fault}: {label}\n' for fault, labels in causes for label in labels)
            runner.logger.warning(f'All are listed in {path}. Widen the alphabet or the length to keep them.')
        if usable * 2 < total:
            raise InputError(f"Only {usable:,} of {total:,} labels fit the model. Is it for this data's script?")
