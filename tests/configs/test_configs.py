import os
import re

import pytest
import torch
from mmengine.evaluator import Evaluator
from mmengine.hub import get_config
from mmengine.runner import Runner
from mmengine.structures import LabelData
from mmocr.apis import MMOCRInferencer, TextRecInferencer, TextSpotInferencer
from mmocr.registry import MODELS

from helpers import ROOT, SIGN, board, config, invoke, records, run, word_image, write
from indic_parseq.datasets import PackWordInputs
from indic_parseq.models import PARSeq
from ocr_cli import parseq_command, toss_command
from ocr_common.images import read_image, write_image
from ocr_common.model_file import load_model
from ocr_common.text import LANGUAGE_SCRIPTS, canonical, script_of
from toss.converters import convert
from toss.models import TOSS


def names(folder):
    return [f'{folder}/{path.stem}' for path in sorted((ROOT / 'configs' / folder).glob('*.py'))]


def figure(log, name):
    return float(re.findall(rf' {name}: ([\d.]+)', log)[-1])


def train(settings, folder, steps=2):
    settings.merge_from_dict({'work_dir': str(folder), 'train_cfg.max_iters': steps, 'train_dataloader.batch_size': 1})
    settings.merge_from_dict({'train_dataloader.num_workers': 0, 'train_dataloader.persistent_workers': False})
    settings.visualizer.name = str(folder)  # MMEngine keeps one visualiser of each name, with its first folder
    runner = Runner.from_cfg(settings)
    runner.train()
    return runner


@pytest.fixture(scope='module')
def data(tmp_path_factory):
    """Every TOSS data set, as the same two signs."""
    root = tmp_path_factory.mktemp('data')
    for split in ('train', 'test'):
        for number, text in enumerate(['GARDEN', 'COFFEE']):
            write_image(root / 's' / split / f'img_{number}.png', board(text))
            write(root / 's' / split / f'gt_img_{number}.txt', f'40,32,200,32,200,70,40,70,{text}')
    write(root / 's' / 'lexicons' / 'weak.txt', 'GARDEN\nTOFFEE')
    for name in ('icdar2013', 'icdar2015', 'totaltext', 'ctw1500', 'cocotext', 'mlt19', 'synthtext150k'):
        convert('icdar2015', root / 's', root / name)
    return root


@pytest.mark.parametrize('name', names('indic_parseq'))
def test_every_recogniser_config_scores_indic_words_rightly(name):
    settings = config(name)

    def scores(truth, reading):
        sample = PackWordInputs()({'img': word_image('x'), 'instances': [{'text': truth}]})['data_samples']
        sample.pred_text = LabelData(item=canonical(reading))
        evaluator = Evaluator(settings.test_evaluator)
        evaluator.process([sample])
        found = evaluator.evaluate(1)
        return [
            found['rates/WRR'] / 100,
            found['rates/CRR'] / 100,
            *(v for k, v in found.items() if k.startswith('recog/')),
        ]

    assert settings.val_evaluator == settings.test_evaluator
    assert max(scores('पानी', 'भारत')) <= 0.25 and max(scores('कील', 'काल')) < 0.7
    assert scores('\u095b', 'ज\u093c') == pytest.approx([1] * 7) == scores('ज\u093c', '\u095b')


@pytest.mark.parametrize('language', [name for name in LANGUAGE_SCRIPTS if name != 'english'])
def test_each_languages_config_has_its_script_and_its_data(language, monkeypatch):
    monkeypatch.setenv('TEST_SET', 'mlt19')
    settings = config(f'indic_parseq/parseq_{language}', model__encoder__depth=1)
    assert script_of(MODELS.build(settings.model).alphabet.characters) == LANGUAGE_SCRIPTS[language]
    sets = [
        settings.train_dataloader.dataset.datasets.words,
        settings.val_dataloader.dataset,
        settings.test_dataloader.dataset,
    ]
    assert [(each.language, each.data_root) for each in sets] == [
        (language, f'data/{name}') for name in ('iiit', 'iiit', 'mlt19')
    ]


def test_the_papers_recogniser_pretrains_fine_tunes_and_exports(tmp_path, monkeypatch):
    monkeypatch.setenv('DATA', str(tmp_path))
    monkeypatch.setenv('PRETRAINED', str(tmp_path / 'pretrained'))
    for name in ('indicstr12_synthetic', 'iiit'):
        assert (
            invoke(parseq_command.main, 'synth', tmp_path / name, '--language', 'tamil', '--count', 10).exit_code == 0
        )
    pretrained = train(
        config('indic_parseq/parseq_tamil_pretrain', default_hooks__checkpoint__save_optimizer=False),
        tmp_path / 'pretrained',
        20,
    )
    assert 23.5e6 < sum(parameter.numel() for parameter in pretrained.model.parameters()) < 24e6
    tuned = train(config('indic_parseq/parseq_tamil', model__decoder__max_seq_len=25), tmp_path / 'tuned', 20)
    assert 'rates/tamil/WRR' in tuned.test()
    assert invoke(parseq_command.main, 'export', tmp_path / 'tuned', tmp_path / 'm.safetensors').exit_code == 0
    assert torch.equal(load_model(tmp_path / 'm.safetensors', PARSeq).encoder.positions, tuned.model.encoder.positions)


@pytest.mark.parametrize('name', [name for name in names('toss') if 'toss_' in name])
def test_every_spotter_config_builds(name):
    model = MODELS.build(config(name).model)
    assert model.label_faults('A whole line of text, ' * 4 if 'ctw1500' in name else "Joe's") == []


@pytest.mark.parametrize('variant', ['ctw1500', 'totaltext_acyclic', 'totaltext_pretrain_finetune'])
def test_the_papers_recipes_run(data, tmp_path, monkeypatch, variant):
    monkeypatch.setenv('DATA', str(data))
    small = {
        'model__backbone__depth': 18,
        'model__backbone__pretrained': None,
        'model__width': 32,
        'model__queries__count': 4,
    }
    settings = config(
        f'toss/toss_r50_{variant}', model__data_preprocessor__short_side=64, default_hooks__checkpoint=None, **small
    )
    stages = settings.train_dataloader.dataset.stages
    assert len(stages) == (2 if 'pretrain' in variant else 3)
    assert ('ctw1500' in str(stages[-1])) == (variant == 'ctw1500')
    for stage in stages[:2]:
        stage.dataset.easy_count = 1
    stages[0].dataset.pipeline[1].scales = [(256, 64)]
    runner = train(settings, tmp_path, 1)
    assert runner.iter == 1 and 'point/hmean' in runner.test()


def test_mmocrs_test_script_scores_and_draws_the_bundled_spotter(data, tmp_path):
    options = ['--work-dir', tmp_path, '--show-dir', tmp_path / 'shown', '--save-preds']
    log = run(
        'python',
        'tools/test.py',
        'configs/toss/toss_small_icdar2013.py',
        TOSS.bundled_file,
        *options,
        env=os.environ | {'DATA': str(data)},
    )
    assert [figure(log, name) for name in ('point/hmean', 'polygon/tight', 'point_weak/hmean')] == [1, 1, 0.5]
    assert 'so point_generic has no figures' in log and len(list((tmp_path / 'shown').rglob('img_*.png'))) == 2


def test_mmocrs_own_evaluators_take_the_spotters_output(data, tmp_path, monkeypatch):
    monkeypatch.setenv('DATA', str(data))
    settings = config('toss/toss_small_icdar2013', work_dir=str(tmp_path), load_from=str(TOSS.bundled_file))
    settings.test_dataloader.dataset = {'type': 'ConcatDataset', 'datasets': [settings.test_dataloader.dataset] * 2}
    metrics = [{'type': 'HmeanIOUMetric'}, {'type': 'SpottingPointMetric'}]
    settings.test_evaluator = {'type': 'MultiDatasetsEvaluator', 'metrics': metrics, 'dataset_prefixes': ['a', 'b']}
    scores = Runner.from_cfg(settings).test()
    assert scores['a/icdar/hmean'] == scores['b/point/hmean'] == 1


def test_mmocrs_own_inferencers_run_both_models(tmp_path):
    spotter = TextSpotInferencer(str(ROOT / 'configs/toss/toss_small.py'), str(TOSS.bundled_file), 'cpu')
    assert spotter(board('GARDEN'), progress_bar=False)['predictions'][0]['texts'] == ['GARDEN']

    recogniser = str(ROOT / 'configs/indic_parseq/parseq_compact.py')
    torch.save({'state_dict': load_model(None, PARSeq).state_dict(), 'meta': {}}, tmp_path / 'parseq.pth')
    result = TextRecInferencer(recogniser, str(tmp_path / 'parseq.pth'), 'cpu')(word_image('भारत'), return_vis=True)
    assert result['predictions'][0]['text'] == 'भारत' and result['visualization'][0].ndim == 3

    # Stock DBNet's published weights cannot be assumed, so it is given some that call the whole picture one word.
    detector = get_config('mmocr::textdet/dbnet/dbnet_resnet18_fpnc_1200e_icdar2015.py')
    detector.model.backbone.init_cfg = None
    weights = MODELS.build(detector.model).state_dict()
    weights['det_head.binarize.6.weight'].zero_()
    weights['det_head.binarize.6.bias'].fill_(9)
    torch.save({'state_dict': weights, 'meta': {}}, tmp_path / 'dbnet.pth')
    detector.dump(tmp_path / 'dbnet.py')
    both = MMOCRInferencer(
        str(tmp_path / 'dbnet.py'), str(tmp_path / 'dbnet.pth'), recogniser, str(tmp_path / 'parseq.pth'), device='cpu'
    )
    assert both(word_image('भारत'))['predictions'][0]['rec_texts'] == ['भारत']


def test_from_a_users_photos_to_a_fine_tuned_spotter(tmp_path):
    assert invoke(toss_command.main, 'synth', tmp_path / 'photos', '--count', 5, '--size', 192, 128).exit_code == 0
    assert invoke(toss_command.main, 'convert', 'folder', tmp_path / 'photos', tmp_path / 'data').exit_code == 0
    options = [
        '--work-dir',
        tmp_path / 'work',
        '--cfg-options',
        'train_cfg.max_iters=3',
        'train_dataloader.batch_size=1',
    ]
    log = run(
        'mim',
        'train',
        'mmocr',
        'configs/toss/toss_finetune.py',
        *options,
        env=os.environ | {'PHOTOS': str(tmp_path / 'data')},
    )
    assert 'words/hmean' in log
    assert (
        invoke(toss_command.main, 'export', tmp_path / 'work' / 'iter_3.pth', tmp_path / 'm.safetensors').exit_code == 0
    )
    assert not torch.equal(
        load_model(tmp_path / 'm.safetensors', TOSS).reader.head.weight, load_model(None, TOSS).reader.head.weight
    )
    (record,) = records(invoke(toss_command.main, 'spot', SIGN, '--model', tmp_path / 'm.safetensors'))
    assert 'GARDEN' in [word['text'] for word in record['words']]


def test_from_a_users_crops_to_a_fine_tuned_recogniser(tmp_path, monkeypatch):
    for number in range(10):
        write_image(tmp_path / 'crops' / f'{number}.png', word_image('भारत'))
    write(tmp_path / 'crops' / 'labels.csv', ''.join(f'{number}.png,भारत\n' for number in range(10)))
    assert invoke(parseq_command.main, 'convert', 'folder', tmp_path / 'crops', tmp_path / 'data').exit_code == 0
    monkeypatch.setenv('WORDS', str(tmp_path / 'data'))
    runner = train(
        config(
            'indic_parseq/parseq_finetune',
            default_hooks__visualization={'enable': True, 'draw_gt': True, 'draw_pred': True},
        ),
        tmp_path / 'work',
    )
    assert runner.test()['rates/Devanagari/WRR'] == 100
    assert [read_image(path).shape[0] > 96 for path in (tmp_path / 'work').rglob('*.png')] == [True] * 3
    assert (
        invoke(
            parseq_command.main, 'export', tmp_path / 'work', tmp_path / 'm.safetensors', '--storage', 'int8'
        ).exit_code
        == 0
    )
    assert (
        records(
            invoke(parseq_command.main, 'read', tmp_path / 'crops' / '0.png', '--model', tmp_path / 'm.safetensors')
        )[0]['text']
        == 'भारत'
    )


def test_stock_dbnet_trains_on_located_words(tmp_path, monkeypatch):
    write_image(tmp_path / 'photos' / 'a.png', board('GARDEN', 'Coffee'))
    write(tmp_path / 'photos' / 'a.txt', 'GARDEN Coffee')
    assert invoke(toss_command.main, 'locate', tmp_path / 'photos', '--out', tmp_path / 'located').exit_code == 0
    monkeypatch.setenv('LOCATED', str(tmp_path / 'located'))
    small = {
        'train_dataloader__batch_size': 1,
        'train_dataloader__num_workers': 0,
        'train_dataloader__persistent_workers': False,
    }
    settings = config(
        'toss/dbnet_on_located',
        work_dir=str(tmp_path),
        model__backbone__init_cfg=None,
        train_cfg__max_epochs=2,
        default_hooks__checkpoint=None,
        **small,
    )
    runner = Runner.from_cfg(settings)
    runner.train()
    assert runner.iter == 2 and 0 < runner.message_hub.get_scalar('train/loss').current() < 100
