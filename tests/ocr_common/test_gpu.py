from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from mmocr.structures import TextRecogDataSample

from helpers import SIGN, board, tiny_parseq
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets import SyntheticWordDataset
from toss import TOSSInferencer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason='needs a GPU')


@torch.no_grad()
def read(model, images):
    samples = model.predict(images, [TextRecogDataSample() for _ in images])
    return [sample.pred_text.item for sample in samples], [sample.pred_text.score[0] for sample in samples]


def test_a_replayed_graph_follows_its_inputs_settings_and_weights(monkeypatch):
    torch.manual_seed(0)
    model = tiny_parseq(precision='auto', decoder__dictionary__characters='कखab').cuda().eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    images = torch.randn(16, 3, 1, 1, device='cuda').expand(-1, -1, 32, 128).contiguous()

    def compared():
        texts, scores = read(model, images)
        with monkeypatch.context() as patch:
            patch.setattr(model, 'replayed', lambda work, batch, settings: work(batch))
            assert (texts, pytest.approx(scores, rel=0.05)) == read(model, images)
        return scores

    first = compared()
    assert model._copies.replays._recordings and len(set(first)) > 8
    assert read(model, images[3:])[1] == pytest.approx(first[3:], rel=0.05)
    model.decoder.restrict('english')
    restricted = compared()
    with torch.no_grad():
        model.decoder.network.head.weight.neg_()
    assert first != restricted != compared()


def test_a_gpu_reads_crops_as_a_cpu_does_from_any_thread():
    crops = [word['img'] for word in SyntheticWordDataset(length=88, test_mode=True, difficulty=0.6).drawn('')]
    exact = PARSeqInferencer(device='cpu')
    exact.model.precision = 'float32'
    expected, counts = [record['text'] for record in exact(crops)], (1, 3, 20, 88)
    on_gpu = PARSeqInferencer(device='cuda')
    with ThreadPoolExecutor() as pool:
        for records in pool.map(on_gpu, [crops[:count] for count in counts]):
            assert sum(record['text'] != text for record, text in zip(records, expected)) <= 1


@pytest.mark.parametrize('options', [{}, {'reread': False}, {'indic': True}])
def test_a_gpu_spots_what_a_cpu_does(options):
    photos = [SIGN, board('COFFEE HOUSE', 'Open daily'), board()]

    def words(device):
        records = TOSSInferencer(device=device, **options)(photos)
        return [{word['text'].lower() for word in record['words'] if word['score'] > 0.5} for record in records]

    assert words('cuda') == words('cpu') != [set()] * 3
