import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from helpers import board
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets import SyntheticWordDataset
from ocr_common.int8 import Int8Conv, Int8Linear, Range, has_int8
from ocr_common.threads import torch_threads
from toss import TOSSInferencer
from toss.datasets import SyntheticPageDataset


@pytest.mark.parametrize(
    'view', [torch.clone, torch.Tensor.bfloat16, lambda x: x.permute(0, 2, 3, 1), lambda x: x[1:], lambda x: x[:, ::2]]
)
def test_values_in_any_layout_become_the_nearest_bytes(view):
    values = view(torch.arange(-280.0, 280).view(2, 8, 5, 7))
    assert Range(3, 60).encode(values).tolist() == (values.float() / 3 + 60).round().clamp(0, 255).tolist()
    assert Range(1 / 3, 60).encode(values).max() == 255


@pytest.mark.skipif(not has_int8(), reason='The processor has no AVX2')
@torch.no_grad()
def test_the_largest_signed_inputs_and_weights_do_not_overflow():
    layer, inputs = torch.nn.Linear(64, 16), torch.full((8, 64), 127.0)
    layer.weight.fill_(1)
    assert torch.allclose(Int8Linear(layer, Range(1, 128), torch.float32)(inputs), layer(inputs), rtol=1e-3)


def test_the_recognisers_fast_path_reads_as_float32_does():
    crops = [word['img'] for word in SyntheticWordDataset(length=88, test_mode=True, difficulty=0.6).drawn('')]
    reader = PARSeqInferencer()
    fast, reader.model.precision = reader(crops), 'float32'
    exact = reader(crops)
    assert sum(a['text'] != b['text'] for a, b in zip(fast, exact)) <= 1
    assert np.mean([abs(a['score'] - b['score']) for a, b in zip(fast, exact)]) < 0.01


def test_the_spotters_fast_path_finds_what_float32_does():
    pages = [page['img'] for page in SyntheticPageDataset(length=5, test_mode=True, size=(256, 192)).drawn('')]
    spotter = TOSSInferencer(reread=False, threshold=0.2)
    fast, spotter.model.precision = spotter(pages), 'float32'
    shared = []
    for one, other in [*zip(fast, exact := spotter(pages)), *zip(exact, fast)]:
        texts = {word['text'].lower() for word in other['words']}
        shared += [word['text'].lower() in texts for word in one['words'] if word['score'] > 0.6]
    assert len(shared) > 30 and np.mean(shared) > 0.9  # rounding decides a few near ties


@pytest.mark.skipif(not has_int8(), reason='The processor has no AVX2')
@torch.no_grad()
def test_glyphs_worked_out_only_near_the_words_read_as_the_whole_map_does():
    model = TOSSInferencer(device='cpu', reread=False).model
    # Words that run off the edges are sampled from outside the map.
    photos = [board('GARDEN', 'Coffee')[28:156, 36:228], board('Station', '2468')[:128, :192]]
    features, characters = model.extract_feat(model.data_preprocessor.stack(photos))
    whole, sparse = (model.spot(features, given, 5).reading for given in (characters, None))
    assert torch.allclose(sparse.log_probs.exp(), whole.log_probs.exp(), atol=0.02)
    assert not model.parts()['queries'].glyph_map(features, whole.path[:, :1, :1])[:, :, -1, -1].any()


def test_the_default_reads_about_as_many_words_as_float32():
    pages = list(SyntheticPageDataset(length=10, test_mode=True, size=(256, 192)).drawn(''))
    photos = [page['img'] for page in pages]
    spotter = TOSSInferencer()

    def right():
        found = [{word['text'] for word in record['words']} for record in spotter(photos)]
        return sum(word['text'] in texts for page, texts in zip(pages, found) for word in page['instances'])

    fast = right()
    spotter.model.spotter.precision = spotter.model.recognizer.precision = 'float32'
    assert fast > 30 and fast >= right() - 2


@pytest.mark.skipif(not has_int8(), reason='The processor has no AVX2')
def test_the_fast_copies_follow_the_weights_and_stay_out_of_checkpoints():
    spotter, photo = TOSSInferencer(device='cpu', reread=False), board('GARDEN')
    keys = list(spotter.model.state_dict())
    assert spotter(photo)[0]['words'] and list(copy.deepcopy(spotter.model).state_dict()) == keys
    with torch.no_grad():
        assert isinstance(spotter.model.parts()['backbone'].merge, Int8Conv)
        spotter.model.backbone.merge[0].weight.zero_()
    assert spotter(photo)[0]['words'] == []


def test_batches_side_by_side_give_the_same_records_in_order_and_leave_the_threads_alone():
    inputs = [word['img'] for word in SyntheticWordDataset(length=23, test_mode=True, difficulty=0.2).drawn('')]
    inputs[7] = 'missing.png'
    reader = PARSeqInferencer(device='cpu', batch_size=2)
    with torch_threads(1):
        alone = reader(inputs)
    with torch_threads(2), ThreadPoolExecutor(1) as later:
        assert reader(inputs) == alone and 'error' in alone[7]
        assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == 2
