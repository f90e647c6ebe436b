import json

import pytest
import torch
from mmengine.runner import load_checkpoint
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from helpers import TINY_PARSEQ, tiny_parseq
from indic_parseq.models import PARSeq
from ocr_common.errors import InputError
from ocr_common.model_file import load_model, read_model_file, write_model_file
from toss.models import TOSS


@pytest.fixture
def model_file(tmp_path):
    write_model_file(tmp_path / 'm.safetensors', TINY_PARSEQ, tiny_parseq().state_dict())
    return tmp_path / 'm.safetensors'


def rewrite(path, **changes):
    with safe_open(path, 'pt') as file:
        metadata = file.metadata()
    save_file({key: value.clone() for key, value in load_file(path).items()}, path, metadata | changes)


@pytest.mark.parametrize(('storage', 'tolerance'), [('float32', 0), ('float16', 1e-3), ('int8', 1e-2)])
def test_a_model_file_keeps_the_weights(tmp_path, storage, tolerance):
    state = tiny_parseq().state_dict() | {
        'large': torch.randn(64, 32, 5, 5).contiguous(memory_format=torch.channels_last)
    }
    write_model_file(tmp_path / 'm.safetensors', TINY_PARSEQ, state, storage)
    for key, tensor in read_model_file(tmp_path / 'm.safetensors')[1].items():
        assert not tensor.numel() or (tensor - state[key]).abs().max() <= tolerance * state[key].abs().max()


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        ({'decoder__dictionary__characters': 'खकगाि'}, 'order differs'),
        ({'decoder__dictionary__characters': 'कखघाि'}, 'in only one'),
        ({'decoder__max_seq_len': 9}, 'do not fit'),
        ({'encoder__depth': 2}, 'do not fit'),
    ],
)
def test_weights_that_do_not_fit_are_an_error_in_mmengines_loader(model_file, options, message):
    with pytest.raises(InputError, match=message):
        load_checkpoint(tiny_parseq(**options), str(model_file))


def test_fine_tuning_keeps_every_shared_character_and_position(model_file):
    old = load_model(model_file, PARSeq).decoder
    new = tiny_parseq(init_from=str(model_file), decoder__dictionary__characters='िघक', decoder__max_seq_len=9).decoder
    for token in ('<EOS>', 'ि', 'क'):
        ours, theirs = new.dictionary.char2idx(token), old.dictionary.char2idx(token)
        assert torch.equal(new.network.head.weight[ours], old.network.head.weight[theirs])
        assert torch.equal(new.network.embedding.weight[ours], old.network.embedding.weight[theirs])
    assert torch.equal(new.network.position_queries[:7], old.network.position_queries)
    with pytest.raises(InputError, match='another architecture'):
        tiny_parseq(init_from=str(model_file), encoder__mlp_ratio=2)


@pytest.mark.parametrize('part', ['pathlib.Path', 'ResNet31OCR'])
def test_a_model_file_builds_only_the_plugins_parts(model_file, part):
    rewrite(model_file, architecture=json.dumps(TINY_PARSEQ | {'encoder': {'type': part}}))
    with pytest.raises(InputError, match='parts of this plugin'):
        load_model(model_file, PARSeq)


def test_wrong_model_files_are_explained(model_file):
    with pytest.raises(InputError, match='a TOSS model is needed'):
        load_model(model_file, TOSS)
    rewrite(model_file, alphabet='abc')
    with pytest.raises(InputError, match='does not match'):
        load_model(model_file, PARSeq)
    rewrite(model_file, format_version='2')
    with pytest.raises(InputError, match='newer'):
        load_model(model_file, PARSeq)
    model_file.write_bytes(b'junk')
    with pytest.raises(InputError, match='not a model file'):
        load_model(model_file, PARSeq)
