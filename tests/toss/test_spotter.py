import copy
import random

import numpy as np
import pytest
import torch
from mmengine.dataset import Compose, pseudo_collate
from mmocr.registry import MODELS

from helpers import board, config, losses
from ocr_common.model_file import load_model
from toss.datasets import PackTranscriptions
from toss.models import TOSS
from toss.models.structures import AttentionMap

NARROW = {'model__backbone__pretrained': None, 'model__precision': 'float32'}


def guided(**options):
    return MODELS.build(config('toss/toss_quickstart', **NARROW, **options).model)


def paper(**options):
    small = {'model__width': 64, 'model__backbone__depth': 18, 'model__queries__count': 4, 'model__reader__hidden': 48}
    small |= {'model__max_length': 6, 'model__data_preprocessor__max_zoom': 1}
    return MODELS.build(config('toss/toss_r50_totaltext', **NARROW | small | options).model)


@pytest.fixture(scope='module')
def trained():
    model = load_model(None, TOSS)
    model.module_loss = guided().module_loss
    return model


def sample(*words, image=None):
    instances = [word if isinstance(word, dict) else {'text': word} for word in words]
    return PackTranscriptions()(
        {'img': board('EXIT', 'Sale')[::2, ::4] if image is None else image, 'instances': instances}
    )


@pytest.mark.parametrize('kind', ['guided', 'paper'])
def test_locations_cannot_reach_the_loss(kind, trained):
    """Even MMOCR's own packer, which hands the model boxes and polygons, changes nothing."""
    model, image = trained if kind == 'guided' else paper().eval(), board('EXIT', 'Sale')
    load = {
        'type': 'LoadOCRAnnotations',
        'with_polygon': True,
        'with_bbox': True,
        'with_label': True,
        'with_text': True,
    }
    stock = Compose([load, {'type': 'PackTextDetInputs', 'meta_keys': ()}])

    def located(*boxes):
        words = [
            {
                'text': text,
                'ignore': False,
                'bbox_label': 0,
                'bbox': [x0, y0, x1, y1],
                'polygon': [x0, y0, x1, y0, x1, y1, x0, y1],
            }
            for text, (x0, y0, x1, y1) in zip(('EXIT', 'Sale'), boxes)
        ]
        return stock({'img': image, 'instances': words})

    true, scrambled = (located((40, 30, 125, 70), (40, 130, 120, 170)), located((300, 150, 400, 190), (0, 0, 9, 9)))
    assert 'polygons' in true['data_samples'].gt_instances
    results = [losses(model, [each]) for each in (true, scrambled, sample('EXIT', 'Sale', image=image))]
    assert results[0] == results[1] == results[2] and results[0]['loss_text'] > 0
    assert losses(model, [sample('EXIT', 'Salt', image=image)]) != results[0]


def test_a_caseless_label_teaches_no_case(trained):
    image = board('GARDEN')
    spoken, right, wrong = (
        losses(trained, [sample(word, image=image)])['loss_align']
        for word in ({'text': 'garden', 'caseless': True}, 'GARDEN', 'garden')
    )
    assert spoken <= right < wrong - 1


def test_training_takes_the_candidate_that_the_image_shows(trained):
    heard = {'text': 'sail', 'alternatives': ['cell', 'sale'], 'caseless': True}
    with_candidates, known = (
        losses(trained, [sample(word, image=board('SALE'))]) for word in (heard, {'text': 'sale', 'caseless': True})
    )
    assert with_candidates == known


@pytest.mark.parametrize('build', [guided, paper])
@pytest.mark.parametrize('stages', [0, 1, 2])
def test_awkward_batches_train(build, stages):
    model = build(model__decoder__refine_stages=stages)
    for batch in ([sample(), sample()], [sample('go', 'go', '###'), sample()]):
        model.zero_grad()
        sum(losses(model, batch).values()).backward()
        assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)
    assert [label.candidates for label in model.labels_of([batch[0]['data_samples']])] == [('go',), ('go',)]
    assert len(model(torch.zeros(1, 3, 64, 64)).maps) == stages + 1


@pytest.mark.parametrize('build', [guided, paper])
def test_what_cannot_be_trained_is_reported(build):
    model = build(model__queries__count=2)
    with pytest.warns(UserWarning, match='more words than the 2 queries'):
        losses(model, [sample('a', 'b', 'c')])
    with pytest.warns(UserWarning, match="'café': unknown character"):
        losses(model, [sample('café')])


def test_tokens_below_a_tenth_of_the_peak_are_filtered():
    weights = torch.tensor([[[0.04, 0.5, 0.4, 0.06]]])
    kept = paper().decoder.filter_tokens(AttentionMap(weights.log(), torch.arange(4).expand(1, 1, 4)))
    assert kept.cells[kept.log_weights.exp() > 0].tolist() == [1, 2, 3]


def test_the_papers_model_trains_at_full_size():
    settings = config('toss/toss_r50_totaltext', model__backbone__pretrained=None)
    model = MODELS.build(settings.model)
    spots = model(torch.zeros(1, 3, 64, 64))
    assert spots.reading.log_probs.shape[:3] == (1, 80, 26) and model.reader.head.in_features == 512
    assert (len(model.decoder.coarse_layers), len(model.decoder.refine_stages[0])) == (4, 2)
    optimizer, before = torch.optim.AdamW(model.parameters(), 1e-4), copy.deepcopy(model.state_dict())
    for _ in range(2):
        optimizer.zero_grad()
        sum(losses(model, [sample('EXIT', 'Sale')]).values()).backward()
        optimizer.step()
    assert all(parameter.grad is not None for parameter in model.parameters())
    assert not torch.equal(before['backbone.blocks.2.offsets.weight'], model.backbone.blocks[2].offsets.weight)


def test_a_reduced_copy_of_the_papers_model_memorises_a_few_images():
    torch.manual_seed(0)
    truths = [['EXIT'], ['Sale', 'Go'], ['42']]
    batch = [sample(*words, image=board(*[*words, ' '][:2])[:192:3, :192:3]) for words in truths]
    model = paper(model__decoder__coarse_layers=2, model__decoder__refine_layers=1)
    optimizer = torch.optim.AdamW(model.parameters(), 2e-3, foreach=True)
    for step in range(150):
        optimizer.param_groups[0]['lr'] = 3e-3 * min(1, (step + 1) / 10, (150 - step) / 60)
        optimizer.zero_grad()
        sum(losses(model, batch).values()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
    model.postprocessor.max_overlap = 2  # memorising does not need the words to be found in different places
    with torch.no_grad():
        found = model.eval().test_step(pseudo_collate(batch))
    assert [sorted(each.pred_instances.texts) for each in found] == [sorted(words) for words in truths]


@pytest.mark.parametrize('shape', [(300, 100), (60, 400), (128, 128)])
def test_augmentation_keeps_all_four_corners(shape):
    image = np.zeros((*shape, 3), np.uint8)
    corners = [(0, 0, 255), (0, 255, 0), (255, 0, 0), (255, 255, 0)]
    image[:12, :12], image[:12, -12:], image[-12:, :12], image[-12:, -12:] = corners
    pipeline = Compose([{'type': 'FitWholeImage', 'size': (320, 256), 'angle': 45, 'fill': 1}])
    for seed in range(25):
        random.seed(seed)
        result = pipeline({'img': image})['img'].astype(int)
        areas = [(np.abs(result - colour).sum(2) < 120).sum() for colour in corners]
        assert min(areas) > 0.6 * max(areas) > 0
