import pickle
import ssl
import sys

import pytest
import torch
from mmengine.logging import HistoryBuffer

from helpers import run


def test_a_missing_compiled_operator_says_so():
    from mmcv.ops import nms

    if sys.modules['mmcv._ext'].__spec__.origin:
        pytest.skip('mmcv is compiled here')
    with pytest.raises(RuntimeError, match='needs a compiled mmcv'):
        nms(torch.tensor([[0.0, 0, 1, 1]]), torch.ones(1), 0.5)


def test_log_history_loads_but_other_attributes_do_not(tmp_path):
    class Reaching:
        def __reduce__(self):
            return getattr, (HistoryBuffer, '__init__')

    class Running:
        def __reduce__(self):
            return print, ('ran',)

    torch.save({'history': HistoryBuffer([1.0, 3.0], [1, 1])}, tmp_path / 'good.pth')
    assert torch.load(tmp_path / 'good.pth')['history'].mean() == 2
    for content in (Reaching(), Running()):
        torch.save(content, tmp_path / 'bad.pth')
        with pytest.raises((RuntimeError, pickle.UnpicklingError)):
            torch.load(tmp_path / 'bad.pth')


def test_imports_run_one_way_and_keep_certificate_checks():
    script = """
import ssl, sys, ocr_cli.toss_command, ocr_cli.parseq_command
assert 'torch' not in sys.modules
import indic_parseq
assert 'toss' not in sys.modules and 'mmocr.datasets.preparers' not in sys.modules
from ocr_common.host import import_preparers
import_preparers()
print(int(ssl._create_default_https_context().verify_mode))
"""
    assert run('python', '-c', script).split()[-1] == str(int(ssl.CERT_REQUIRED))


def test_importing_the_plugin_changes_no_result_of_a_stock_model():
    script = """
import mmocr.models, torch
from mmengine.hub import get_config
from mmengine.registry import init_default_scope
from mmocr.registry import MODELS
init_default_scope('mmocr')
torch.manual_seed(0)
model = MODELS.build(get_config('mmocr::textrecog/crnn/crnn_mini-vgg_5e_mj.py').model).eval()
print(model.decoder.forward_test(model.extract_feat(torch.rand(2, 1, 32, 64))).square().sum((1, 2)).tolist())
"""
    # Without a compiled mmcv, MMOCR cannot be imported at all unless something stands in for it.
    bare = 'import ocr_common.host as host; host._stand_in_for_compiled_operators()'
    without, with_plugin = (run('python', '-c', first + script) for first in (bare, 'import toss, indic_parseq'))
    assert without.splitlines()[-1] == with_plugin.splitlines()[-1] and without.splitlines()[-1].startswith('[')
