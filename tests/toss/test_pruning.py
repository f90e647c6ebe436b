import copy
import json

import torch
from mmengine.dataset import pseudo_collate
from mmengine.optim import build_optim_wrapper
from mmocr.registry import MODELS

import prune_spotter
from helpers import SIGN, board, config, invoke, write
from ocr_common.model_file import load_model, write_model_file
from toss.datasets import PackTranscriptions
from toss.models import TOSS
from toss.models.channels import Link, drop_unread, links


def widths(backbone):
    return {name: int(link.reader[0].weight.any((0, 2, 3)).sum()) for name, link in links(backbone).items()}


def size(module):
    return sum(weight.numel() for weight in module.parameters())


@torch.no_grad()
def test_the_bundled_spotter_predicts_without_its_empty_channels_and_loses_nothing():
    model = load_model(None, TOSS)
    slim, images = copy.deepcopy(model.backbone), model.data_preprocessor.stack([board('GARDEN')])
    drop_unread(slim)
    assert size(slim) < size(model.backbone) / 2
    assert torch.allclose(slim(images), model.backbone(images), atol=1e-3)


def test_fine_tuning_leaves_the_empty_channels_empty():
    settings = config('toss/toss_finetune', model__backbone__frozen=[], model__frozen_norms=False)
    model = MODELS.build(settings.model)
    model.init_weights()
    before, optimiser = copy.deepcopy(model.backbone), build_optim_wrapper(model, settings.optim_wrapper)
    batch = pseudo_collate([PackTranscriptions()({'img': board('EXIT')[:, :160], 'instances': [{'text': 'SALE'}]})])
    for _ in range(2):
        model.train().train_step(batch, optimiser)
    assert widths(model.backbone) == widths(before)
    assert not torch.equal(model.backbone.merge[0].weight, before.merge[0].weight)


@torch.no_grad()
def test_of_two_channels_that_say_the_same_one_goes():
    writer, reader = (torch.nn.Sequential(torch.nn.Conv2d(4, 4, 1), torch.nn.BatchNorm2d(4)).eval() for _ in range(2))
    for values in writer[0].parameters():
        values[3] = 2 * values[1]
    images = torch.randn(1, 4, 20, 20)
    cells, wanted = writer(images)[0].flatten(1), reader(writer(images))
    prune_spotter.narrow(Link([writer], reader), cells @ cells.T, 3)
    assert writer(images).shape[1] == 3
    assert torch.allclose(reader(writer(images)), wanted, atol=0.02)


def test_the_tool_writes_a_narrower_model_file_and_can_go_on_from_it(tmp_path, monkeypatch):
    monkeypatch.setattr(prune_spotter, '_MEASURED_BATCHES', 1)
    monkeypatch.setattr(prune_spotter, '_SHARES', {'layer1.0.conv1': 0.5, 'merge': 0.25})
    architecture = config('toss/toss_quickstart', model__backbone__pretrained=None).model.to_dict()
    whole, first, second = (tmp_path / f'{name}.safetensors' for name in ('whole', 'first', 'second'))
    write_model_file(whole, architecture, (model := MODELS.build(architecture)).state_dict())
    split = write(tmp_path / 'train.json', json.dumps({'data_list': [{'img_path': str(SIGN)}]}))
    assert invoke(prune_spotter.main, whole, first, split, '--steps', 1).exit_code == 0
    assert invoke(prune_spotter.main, whole, second, split, '--steps', 1, '--start', first).exit_code == 0
    expected = widths(model.backbone) | {'layer1.0.conv1': 32, 'merge': architecture['width'] // 4}
    assert widths(load_model(first, TOSS).backbone) == widths(load_model(second, TOSS).backbone) == expected


def test_the_tool_refuses_a_spotter_that_it_would_teach_to_forget_indic_text(tmp_path):
    result = invoke(prune_spotter.main, TOSS.indic_file, tmp_path / 'out.safetensors', tmp_path / 'train.json')
    assert result.exit_code == 2 and 'Latin text' in result.output
