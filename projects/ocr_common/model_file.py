"""Model files: one safetensors file with the weights, the architecture as JSON, and the alphabet."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.registry import DefaultScope
from mmengine.runner.checkpoint import CheckpointLoader
from mmocr.registry import MODELS, TASK_UTILS
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ocr_common.errors import InputError
from ocr_common.int8 import weight_codes
from ocr_common.output import write_atomically
from ocr_common.weights import ALPHABET_KEY, AlphabetModel, read_checkpoint, stored_characters

FORMAT_VERSION = 1
_SCALE = '.int8_scale'
_OWN_PACKAGES = ('toss', 'indic_parseq', 'ocr_common')
_TRAINING_SETTINGS = (
    'init_from',
    'init_cfg',
    'pretrained',
    'module_loss',
    'lexicon',
    'frozen',
    'frozen_norms',
    'frozen_stem',
)


def _for_inference(setting: Any) -> Any:
    """A model's config without what only training needs, which may name files on the trainer's machine."""
    if isinstance(setting, Mapping):
        return {key: _for_inference(value) for key, value in setting.items() if key not in _TRAINING_SETTINGS}
    return setting


def _check_types(setting: Any) -> None:
    """The registries import and call any dotted name that they are given, so admit only this plugin's parts."""
    if isinstance(setting, dict):
        if 'type' in setting:
            part = (TASK_UTILS.module_dict | MODELS.module_dict).get(str(setting['type']))
            if '_scope_' in setting or part is None or part.__module__.split('.')[0] not in _OWN_PACKAGES:
                raise InputError(f'A model file can only be made of parts of this plugin, not {setting["type"]}.')
        setting = list(setting.values())
    if isinstance(setting, list):
        for value in setting:
            _check_types(value)


def _pack(state: Mapping[str, Tensor], storage: str) -> dict[str, Tensor]:
    packed = {}
    for key, tensor in state.items():
        # Vectors and small matrices take little room and suffer most from rounding.
        if tensor.is_floating_point() and tensor.ndim > 1 and storage != 'float32':
            if storage == 'int8' and tensor.numel() > 2**15:
                tensor, steps = weight_codes(tensor)
                packed[key + _SCALE] = steps.view(-1, *[1] * (tensor.ndim - 1))
            else:
                tensor = tensor.half()
        packed[key] = tensor
    return {key: tensor.flatten().clone().view(tensor.shape) for key, tensor in packed.items()}


def write_model_file(
    path: str | Path, architecture: Mapping[str, Any], state: Mapping[str, Tensor], storage: str = 'float32'
) -> None:
    """`storage` is float32, float16 or int8."""
    if Path(path).suffix != '.safetensors':
        raise InputError(f'The name of a model file ends in .safetensors, unlike {path}.')
    architecture = _for_inference(architecture)
    _check_types(architecture)
    metadata = {
        'format_version': str(FORMAT_VERSION),
        'architecture': json.dumps(architecture),
        'alphabet': stored_characters(state),
    }
    write_atomically(Path(path), save(_pack(state, storage), metadata))


def read_model_file(path: str | Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The architecture, and the weights in float32."""
    if not Path(path).is_file():
        raise InputError(f'There is no model file {path}.')
    try:
        with safe_open(path, 'pt') as file:
            metadata = file.metadata() or {}
            version = int(metadata['format_version'])
            if version > FORMAT_VERSION:
                raise InputError(f'{path} has format {version}, which needs a newer mmocr-toss-indic.')
            architecture = _for_inference(json.loads(metadata['architecture']))
            packed = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, json.JSONDecodeError) as error:
        raise InputError(f'{path} is not a model file. `export` makes one from a checkpoint.') from error
    if ALPHABET_KEY not in packed or metadata.get('alphabet') != stored_characters(packed):
        raise InputError(f'The alphabet in {path} does not match its weights.')
    state = {key: t.float() if t.is_floating_point() else t for key, t in packed.items() if _SCALE not in key}
    return architecture, {key: t * packed[key + _SCALE] if key + _SCALE in packed else t for key, t in state.items()}


@CheckpointLoader.register_scheme(prefixes=r'.*\.safetensors$', force=True)
def load_from_model_file(filename: str, map_location: Any = None) -> dict[str, Any]:
    """Lets `tools/test.py`, `load_from` and MMOCR's inferencers take a model file for a checkpoint."""
    return {'state_dict': read_model_file(filename)[1], 'meta': {}}


def build_model[Model: AlphabetModel](
    architecture: dict[str, Any], state: Mapping[str, Tensor], kind: type[Model]
) -> Model:
    if architecture.get('type') != kind.__name__:
        raise InputError(f'This is a {architecture.get("type")} model, but a {kind.__name__} model is needed.')
    _check_types(architecture)
    try:
        with DefaultScope.overwrite_default_scope('mmocr'):
            model = MODELS.build(architecture)
    except (KeyError, TypeError) as error:
        raise InputError(f"The model's architecture is damaged, or is from a newer release: {error}") from error
    model.load_state_dict(state)
    return model.eval()


def load_model[Model: AlphabetModel](path: str | Path | None, kind: type[Model]) -> Model:
    """The model in a model file, or the bundled one."""
    return build_model(*read_model_file(path or kind.bundled_file), kind)


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and getattr(node.func, 'id', '') == 'dict' and not node.args:
        return {keyword.arg: _literal(keyword.value) for keyword in node.keywords}
    if isinstance(node, ast.List | ast.Tuple):
        return [_literal(element) for element in node.elts]
    return ast.literal_eval(node)


def read_trained[Model: AlphabetModel](checkpoint_path: Path, kind: type[Model]) -> tuple[dict[str, Any], Model]:
    """The architecture and the model of a model file, a checkpoint or a work folder."""
    if checkpoint_path.suffix == '.safetensors':
        architecture, state = read_model_file(checkpoint_path)
        return architecture, build_model(architecture, state, kind)
    checkpoint = read_checkpoint(checkpoint_path)
    try:
        # The stored config is Python text. Parse it, since `Config.fromstring` would run it.
        lines = ast.parse(checkpoint['meta']['cfg']).body
        settings = {ast.unparse(line.targets[0]): line.value for line in lines if isinstance(line, ast.Assign)}
        architecture = _for_inference(_literal(settings['model']))
    except (KeyError, SyntaxError, ValueError) as error:
        raise InputError(f'{checkpoint_path} does not hold the config that it was trained with.') from error
    return architecture, build_model(architecture, checkpoint['state_dict'], kind)
