"""Training as users start it: killed, resumed, and in several processes."""

import os
import random
import re
import subprocess
import sys
import time

import pytest
import torch

from helpers import ROOT, TINY_PARSEQ, board, config, run, write
from indic_parseq.models import PARSeq
from ocr_common.images import write_image
from ocr_common.weights import read_checkpoint
from toss.converters import convert
from toss.models import TOSS

ONE_THREAD = os.environ | {'OMP_NUM_THREADS': '1'}


def tiny_spotter(folder):
    """Two cycles of one step with words and one without."""
    settings = config('toss/toss_quickstart', model__backbone__pretrained=None, model__width=24)
    pages = settings.train_dataloader.dataset.stages[0].dataset | {'size': (96, 64), 'max_length': 3}
    stages = [{'dataset': pages | {'blank': blank}, 'images': 2} for blank in (0.3, 1)]
    warmup = [{'dataset': pages, 'images': 2, 'map_only': True}]
    settings.train_dataloader.update(batch_size=1)
    settings.train_dataloader.dataset.update(cycles=2, stages=stages, warmup=warmup)
    settings.val_dataloader.dataset.length = 3
    return dumped(settings, folder / 'spotter.py')


def tiny_recogniser(folder):
    settings = config('indic_parseq/parseq_quickstart', train_dataloader__batch_size=2)
    settings.model = TINY_PARSEQ | {'decoder': settings.model.decoder | {'width': 32, 'heads': 2}}
    settings.train_dataloader.dataset.length = 12
    settings.val_dataloader.dataset.length = 3
    return dumped(settings, folder / 'recogniser.py')


def dumped(settings, path):
    settings.train_dataloader.update(num_workers=0, persistent_workers=False)
    settings.dump(path)
    return path


def two_processes(script, *arguments):
    launch = ['-m', 'torch.distributed.run', '--standalone', '--nproc_per_node', 2]
    return run('python', *launch, f'tools/{script}.py', *arguments, '--launcher', 'pytorch', env=ONE_THREAD)


def scores(log):
    return dict(re.findall(r'(\S+/\S+): ([\d.]+)', [line for line in log.splitlines() if '(test)' in line][-1]))


def test_a_run_killed_while_it_saves_ends_as_an_unbroken_one_does(tmp_path):
    def command(name):
        options = ['--cfg-options', 'default_hooks.checkpoint.interval=1', '--resume']
        return ['tools/train.py', tiny_spotter(tmp_path), '--work-dir', tmp_path / name, *options]

    run('python', *command('whole'), env=ONE_THREAD)
    broken = tmp_path / 'broken'
    step = random.Random(0).randint(2, 5)
    with subprocess.Popen(
        [sys.executable, *command('broken')], cwd=ROOT, env=ONE_THREAD, stdout=subprocess.DEVNULL
    ) as p:
        while p.poll() is None and not (any(broken.glob(f'iter_{step}.pth')) and (broken / '.unfinished.pth').exists()):
            time.sleep(0.0005)
            step += (broken / f'iter_{step + 1}.pth').exists()
        p.kill()
    assert p.returncode < 0 and not (broken / 'iter_10.pth').exists()
    assert 'resumed epoch: 0, iter: ' in run('python', *command('broken'), env=ONE_THREAD)
    whole, resumed = (read_checkpoint(tmp_path / name)['state_dict'] for name in ('whole', 'broken'))
    assert all(torch.equal(whole[key], resumed[key]) for key in whole)


@pytest.mark.parametrize(('make', 'steps'), [(tiny_spotter, 5), (tiny_recogniser, 3)])
def test_two_processes_train(tmp_path, make, steps):
    log = two_processes('train', make(tmp_path), '--work-dir', tmp_path)
    assert 'Iter(val)' in log and read_checkpoint(tmp_path)['meta']['iter'] == steps


def test_two_processes_score_the_spotter_as_one_does(tmp_path, monkeypatch):
    for number, (text, label) in enumerate([('GARDEN', 'GARDEN'), ('COFFEE', 'TEA'), ('STREET', 'STREET')]):
        write_image(tmp_path / 'test' / f'img_{number}.png', board(text))
        write(tmp_path / 'test' / f'gt_img_{number}.txt', f'40,32,200,32,200,70,40,70,{label}')
    convert('icdar2013', tmp_path / 'test', tmp_path / 'icdar2013')
    arguments = ['configs/toss/two_stage_icdar2013.py', TOSS.bundled_file, '--work-dir', tmp_path / 'work']
    monkeypatch.setitem(ONE_THREAD, 'DATA', str(tmp_path))
    alone = scores(run('python', 'tools/test.py', *arguments, env=ONE_THREAD))
    assert alone['point/hmean'] == '0.6667' and scores(two_processes('test', *arguments)) == alone


def test_two_processes_score_the_recogniser_as_one_does(tmp_path):
    arguments = ['configs/indic_parseq/parseq_compact.py', PARSeq.bundled_file, '--work-dir', tmp_path]
    arguments += ['--cfg-options', 'test_dataloader.dataset.length=45']
    alone = scores(run('python', 'tools/test.py', *arguments, env=ONE_THREAD))
    assert 50 < float(alone['rates/WRR']) < 100 and scores(two_processes('test', *arguments)) == alone
