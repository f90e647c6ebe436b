import logging

import pytest
import torch
from mmengine.dataset import pseudo_collate
from mmengine.hooks import Hook
from mmocr.registry import LOOPS, MODELS, RUNNERS
from torch.utils.data import SequentialSampler

from helpers import TINY_PARSEQ, config, save_image
from indic_parseq.models import PARSeq
from ocr_common.errors import InputError
from ocr_common.output import write_annotations
from ocr_common.training import MixedDataset, PositionalBatchSampler, SideBySideTestLoop, stacked_collate


class Recorder(Hook):
    def __init__(self):
        self.steps = []

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        self.threads = torch.get_num_threads()
        self.steps.append(
            (runner.optim_wrapper.get_lr()['lr'][0], [int(pixels.sum()) for pixels in data_batch['inputs']])
        )


def runner_for(folder, labels, model=TINY_PARSEQ, **options):
    data = [
        {'img_path': save_image(folder / f'{i}.png', shade=20 * i).name, 'instances': [{'text': text}]}
        for i, text in enumerate(labels)
    ]
    write_annotations(folder / 'train.json', 'textrecog', data)
    settings = config('indic_parseq/parseq_finetune', work_dir=str(folder), train_dataloader__batch_size=2, **options)
    real = settings.train_dataloader.dataset.datasets.real | {'data_root': str(folder)}
    settings.train_dataloader.dataset = {'type': 'MixedDataset', 'length': 12, 'datasets': {'real': real}}
    settings.model, settings.default_hooks.checkpoint.interval = model, 2
    settings.val_cfg = settings.val_dataloader = settings.val_evaluator = None
    runner, recorder = RUNNERS.build(settings), Recorder()
    runner.register_hook(recorder)
    return runner, recorder


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def test_training_gives_back_the_threads_that_it_left_to_workers(tmp_path, threads, monkeypatch):
    threads(2)
    monkeypatch.setattr('os.cpu_count', lambda: 2)
    runner, recorder = runner_for(tmp_path, ['क', 'ख'], train_dataloader__num_workers=1, train_cfg__max_iters=1)
    runner.train()
    assert recorder.threads == 1 and torch.get_num_threads() == 2


@pytest.mark.parametrize('workers', [0, 2])
def test_a_resumed_run_goes_on_as_if_it_had_not_stopped(tmp_path, workers, threads):
    threads(1)  # workers take threads from the model, and the number of threads decides how sums are rounded
    labels = ['क', 'खा', 'गि', 'कख', 'ग']
    whole, uninterrupted = runner_for(tmp_path, labels, experiment_name=f'whole{workers}')
    whole.train()
    loader = {'train_dataloader__num_workers': workers, 'train_dataloader__persistent_workers': bool(workers)}
    resumed, rest = runner_for(tmp_path, labels, resume=True, load_from=str(tmp_path / 'iter_4.pth'), **loader)
    resumed.train()
    assert len(uninterrupted.steps) == 6 and rest.steps == uninterrupted.steps[4:]
    assert all(map(torch.equal, whole.model.parameters(), resumed.model.parameters()))


def test_unusable_labels_are_counted_and_named_before_the_first_step(tmp_path, capsys):
    runner, _ = runner_for(tmp_path, ['क', 'ख', 'ग', 'कघ', 'घ', 'क' * 7], experiment_name='audit')
    runner.train()
    log = next(h.baseFilename for h in runner.logger.handlers if isinstance(h, logging.FileHandler))
    with open(log, encoding='utf-8') as file:  # noqa: PTH123
        before_training = file.read().split('Saving checkpoint')[0]
    assert 'U+0918 DEVANAGARI LETTER GHA): 2' in before_training and 'longer than 6 characters: 1' in before_training
    assert len((tmp_path / 'unusable_labels.txt').read_text('utf-8').splitlines()) == 3
    with pytest.raises(InputError, match='Only 1 of 3 labels'):
        runner_for(tmp_path, ['क', 'a', 'b'])[0].train()


def test_resuming_prefers_this_runs_checkpoint_to_the_one_that_it_started_from(tmp_path):
    runner_for(tmp_path / 'first', ['क', 'ख'])[0].train()
    start = {'load_from': str(tmp_path / 'first' / 'iter_6.pth')}
    runner_for(tmp_path / 'second', ['ग', 'ख'], train_cfg__max_iters=2, **start)[0].train()
    (tmp_path / 'second' / 'last_checkpoint').write_text('')  # killed while MMEngine wrote it
    runner, recorder = runner_for(tmp_path / 'second', ['ग', 'ख'], resume=True, **start)
    runner.train()
    assert len(recorder.steps) == 4


def test_a_non_finite_loss_reaches_neither_weights_nor_statistics(tmp_path):
    model = TINY_PARSEQ | {'encoder': TINY_PARSEQ['encoder'] | {'patch_size': None}}
    runner, _ = runner_for(tmp_path, ['क', 'ख'], model)
    runner.model.encoder.stem.down[0].register_forward_hook(lambda *call: call[2] * torch.nan)
    assert all(tensor.isfinite().all() for tensor in runner.train().state_dict().values())


def test_a_mixture_keeps_its_shares_on_every_rank_and_visits_every_sample():
    mixture = MixedDataset({'a': list(range(30)), 'b': list(range(100, 130))}, length=60)
    assert sorted(mixture[position] for position in range(60)) == [*range(30), *range(100, 130)]
    batches = PositionalBatchSampler(type('Sampler', (SequentialSampler,), {'dataset': mixture})(mixture), 4)
    batches.ranks = 2
    assert all(sum(mixture[position] >= 100 for position in batch) == 2 for batch in batches)


@pytest.mark.parametrize('shares', [{'a': 0.5}, {'a': -1}, {'a': 0, 'b': 0}])
def test_a_mixture_refuses_shares_that_cannot_take_turns(shares):
    with pytest.raises(InputError, match='whole numbers'):
        MixedDataset({'a': [1], 'b': [2]}, shares, length=4)


def test_batches_side_by_side_give_the_metrics_of_mmengines_loop(tmp_path, threads):
    words = {'type': 'SyntheticWordDataset', 'length': 23, 'test_mode': True}
    settings = config('indic_parseq/parseq_finetune', work_dir=str(tmp_path), load_from=str(PARSeq.bundled_file))
    settings.test_dataloader.batch_size = 2
    settings.test_dataloader.dataset = words | {'pipeline': settings.test_pipeline}
    threads(2)
    runner = RUNNERS.build(settings)
    metrics = runner.test()
    assert isinstance(runner.test_loop, SideBySideTestLoop) and metrics['rates/WRR'] > 50
    assert metrics == LOOPS.get('TestLoop').run(runner.test_loop) and torch.get_num_threads() == 2


@pytest.mark.parametrize('preprocessor', ['WordDataPreprocessor', 'PyramidDataPreprocessor'])
@pytest.mark.parametrize('sizes', [[(32, 128)] * 3, [(40, 50)] * 2, [(32, 128), (64, 32)]])
def test_a_stacked_batch_trains_on_the_same_pixels(preprocessor, sizes):
    samples = [{'inputs': torch.randint(256, (*size, 3), dtype=torch.uint8).permute(2, 0, 1)} for size in sizes]
    prepare, stacked = MODELS.build({'type': preprocessor}), stacked_collate(samples)
    assert torch.is_tensor(stacked['inputs']) == (len(set(sizes)) == 1)
    assert torch.equal(prepare(stacked, True)['inputs'], prepare(pseudo_collate(samples), True)['inputs'])
