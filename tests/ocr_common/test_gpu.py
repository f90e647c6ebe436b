from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from helpers import SIGN, board
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets import SyntheticWordDataset
from toss import TOSSInferencer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason='needs a GPU')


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
