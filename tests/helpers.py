import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from mmengine import Config
from mmengine.dataset import pseudo_collate
from mmocr.registry import MODELS
from PIL import Image

from ocr_common.drawing import caption

ROOT = Path(__file__).parents[1]
SIGN = ROOT / 'examples' / 'sign.jpg'
TINY_PARSEQ = {
    'type': 'PARSeq',
    'precision': 'float32',
    'encoder': {'type': 'PARSeqEncoder', 'width': 32, 'depth': 1, 'heads': 2},
    'decoder': {
        'type': 'PARSeqDecoder',
        'dictionary': {'type': 'Alphabet', 'characters': 'कखगाि'},
        'max_seq_len': 6,
        'width': 32,
        'heads': 2,
        'dropout': 0.0,
        'module_loss': {'type': 'PermutationModuleLoss'},
    },
}


def config(name, **options):
    loaded = Config.fromfile(ROOT / 'configs' / f'{name}.py')
    loaded.merge_from_dict({key.replace('__', '.'): value for key, value in options.items()})
    return loaded


def tiny_parseq(**options):
    settings = Config(TINY_PARSEQ)
    settings.merge_from_dict({key.replace('__', '.'): value for key, value in options.items()})
    model = MODELS.build(settings.to_dict())
    model.init_weights()
    return model


def losses(model, samples):
    return model(**model.data_preprocessor(pseudo_collate(samples), True), mode='loss')


def save_image(path, size=(40, 20), shade=128, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new('RGB', size, (shade,) * 3).save(path, **options)
    return path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def word_image(text, size=40):
    return caption(text, size, (90, 30, 10))


def board(*lines, size=40):
    """A BGR sign with the lines 100 pixels apart, from (30, 20)."""
    image = np.full((100 * len(lines) + 20, 480, 3), (90, 30, 10), np.uint8)
    for number, line in enumerate(lines):
        strip = word_image(line, size)
        image[20 + 100 * number :][: strip.shape[0], 30 : 30 + strip.shape[1]] = strip
    return image


def data_list(path):
    return json.loads(Path(path).read_text())['data_list']


def invoke(command, *arguments):
    """Runs a command. Anything that would reach a user as a traceback fails the test."""
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def records(result):
    return [json.loads(line) for line in result.stdout_bytes.decode().splitlines()]


def run(program, *arguments, **options):
    """Runs one of the environment's programs in the project's folder, and returns all that it printed."""
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    done = subprocess.run(
        command, **{'cwd': ROOT} | options, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout
