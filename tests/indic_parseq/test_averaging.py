import torch

import average_models
from helpers import TINY_PARSEQ, invoke, tiny_parseq
from ocr_common.model_file import read_model_file, write_model_file


def test_the_mean_of_two_models_is_a_model_file(tmp_path):
    states = [tiny_parseq().state_dict() for _ in range(2)]
    key = 'decoder.network.head.bias'
    for number, state in enumerate(states):
        state[key] += 2 * number
        write_model_file(tmp_path / f'{number}.safetensors', TINY_PARSEQ, state)
    assert invoke(average_models.main, *(tmp_path / f'{name}.safetensors' for name in (0, 1, 'mean'))).exit_code == 0
    assert torch.equal(read_model_file(tmp_path / 'mean.safetensors')[1][key], torch.ones_like(states[0][key]))
