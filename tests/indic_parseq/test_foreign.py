import pytest
import torch
from torch import nn

from indic_parseq.models import PARSeq
from indic_parseq.models.foreign import import_checkpoint
from ocr_common.errors import InputError
from ocr_common.model_file import load_model

CHARSET = 'क  \u095b '


def foreign_weights(favourite):
    """The layout of baudm/parseq. The model writes its `favourite` class and nothing else."""
    block = {'norm1': nn.LayerNorm(64), 'norm2': nn.LayerNorm(64)}
    block |= {
        'attn.qkv': nn.Linear(64, 192),
        'attn.proj': nn.Linear(64, 64),
        'mlp.fc1': nn.Linear(64, 256),
        'mlp.fc2': nn.Linear(256, 64),
    }
    layer = {name: nn.LayerNorm(64) for name in ('norm1', 'norm2', 'norm_q', 'norm_c')}
    layer |= {name: nn.MultiheadAttention(64, 2) for name in ('self_attn', 'cross_attn')}
    layer |= {'linear1': nn.Linear(64, 256), 'linear2': nn.Linear(256, 64)}
    modules = {f'encoder.blocks.0.{name}': m for name, m in block.items()} | {
        f'decoder.layers.0.{name}': m for name, m in layer.items()
    }
    modules |= {
        'encoder.norm': nn.LayerNorm(64),
        'decoder.norm': nn.LayerNorm(64),
        'head': nn.Linear(64, len(CHARSET) + 1),
    }
    modules |= {
        'encoder.patch_embed.proj': nn.Conv2d(3, 64, (4, 8)),
        'text_embed.embedding': nn.Embedding(len(CHARSET) + 3, 64),
    }
    weights = {f'{name}.{key}': value for name, module in modules.items() for key, value in module.state_dict().items()}
    weights['head.bias'][favourite] = 99
    return weights | {'pos_queries': torch.randn(1, 2, 64), 'encoder.pos_embed': torch.randn(1, 128, 64)}


def reading(path):
    return (
        load_model(path, PARSeq).test_step({'inputs': [torch.zeros(3, 32, 128, dtype=torch.uint8)]})[0].pred_text.item
    )


@pytest.mark.parametrize(('favourite', 'text'), [(1, 'कक'), (3, ''), (4, 'ज\u093c' * 2)])
def test_a_bare_state_dict_maps_a_charset_with_repeats_by_position(tmp_path, favourite, text):
    torch.save(foreign_weights(favourite), tmp_path / 'bare.pt')
    with pytest.raises(InputError, match='--charset'):
        import_checkpoint(tmp_path / 'bare.pt', tmp_path / 'm.safetensors')
    with pytest.raises(InputError, match='has 5 characters, but its charset lists 2'):
        import_checkpoint(tmp_path / 'bare.pt', tmp_path / 'm.safetensors', 'ab')
    import_checkpoint(tmp_path / 'bare.pt', tmp_path / 'm.safetensors', CHARSET)
    assert reading(tmp_path / 'm.safetensors') == text


def test_pickled_objects_are_inert(tmp_path):
    class Touching:
        def __reduce__(self):
            return open, (str(tmp_path / 'ran'), 'w')

    scheduler = torch.optim.swa_utils.SWALR(torch.optim.SGD(nn.Linear(1, 1).parameters(), 0.1), 0.1)
    content = {
        'state_dict': {f'model.{key}': value for key, value in foreign_weights(1).items()},
        'hyper_parameters': {'charset_train': CHARSET},
        'callbacks': [vars(scheduler) | {'optimizer': None}, scheduler.get_lr, Touching()],
    }
    torch.save(content, tmp_path / 'lightning.ckpt')
    import_checkpoint(tmp_path / 'lightning.ckpt', tmp_path / 'm.safetensors')
    assert reading(tmp_path / 'm.safetensors') == 'कक' and not (tmp_path / 'ran').exists()
