"""The other readers that the measurements compare with. None is a dependency of the plugin."""

import csv
import io
import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
import torch
from mmengine import Config
from mmengine.hub import get_config
from mmengine.registry import init_default_scope
from mmocr.registry import MODELS
from mmocr.structures import TextRecogDataSample

from ocr_common.host import import_preparers
from ocr_common.inference import Record
from ocr_common.text import canonical
from toss.evaluation.protocols import Prediction

TESSERACT_NAMES = {
    'bengali': 'ben', 'gujarati': 'guj', 'hindi': 'hin', 'kannada': 'kan', 'malayalam': 'mal', 'marathi': 'mar',
    'odia': 'ori', 'punjabi': 'pan', 'tamil': 'tam', 'telugu': 'tel', 'english': 'eng',
}  # fmt: skip
# The least that lets MMOCR's models be imported without a compiled mmcv.
BARE_IMPORT = 'import ocr_common.host as host; host._stand_in_for_compiled_operators(); import mmocr.models'


def _tesseract(options: Sequence[str], images: Sequence[Path]) -> str:
    """One process for all the images, which is far faster than one for each."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, 'images.txt')
        listing.write_text(''.join(f'{image.resolve()}\n' for image in images))
        command = ['tesseract', str(listing), '-', *options]
        done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {'OMP_THREAD_LIMIT': '1'})
    return done.stdout.decode()


def tesseract_words(crops: Sequence[Path], language: str, processes: int = 1) -> list[str]:
    size = -(-len(crops) // processes)
    shares = [crops[start : start + size] for start in range(0, len(crops), size)]
    with ThreadPoolExecutor() as pool:
        outputs = pool.map(partial(_tesseract, ['-l', language, '--psm', '8']), shares)
    return [canonical(page) for share, output in zip(shares, outputs) for page in output.split('\f')[: len(share)]]


def predictions(record: Record) -> list[Prediction]:
    """Of this project's own spotter."""
    return [Prediction(w['text'], w['score'], np.array(w['point']), np.array(w['polygon'])) for w in record['words']]


def boxed(text: str, score: float, corners: object) -> Prediction:
    polygon = np.reshape(np.array(corners, float), (-1, 2))
    return Prediction(canonical(text), score, polygon.mean(0), polygon)


def tesseract_photos(photos: Sequence[Path], languages: Sequence[str]) -> list[list[Prediction]]:
    """In its mode for sparse text."""
    table = _tesseract(['-l', '+'.join(languages), '--psm', '11', 'tsv'], photos)
    found: list[list[Prediction]] = [[] for _ in photos]
    for row in csv.DictReader(io.StringIO(table), delimiter='\t', quoting=csv.QUOTE_NONE):
        if (row['text'] or '').strip():
            x, y, width, height = (int(row[name]) for name in ('left', 'top', 'width', 'height'))
            corners = [x, y, x + width, y, x + width, y + height, x, y + height]
            found[int(row['page_num']) - 1].append(boxed(row['text'], float(row['conf']) / 100, corners))
    return found


def rapidocr(threads: int, engines: int = 1) -> Callable[[Sequence[Path]], list[list[Prediction]]]:
    from rapidocr import RapidOCR

    settings = {'Global.log_level': 'error', 'Global.return_word_box': True}
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(engines):
        idle.put(RapidOCR(params=settings | {'EngineConfig.onnxruntime.intra_op_num_threads': threads}))

    def read(photo: Path) -> list[Prediction]:
        engine = idle.get()
        result = engine(str(photo))
        idle.put(engine)
        lines = result.word_results if getattr(result, 'txts', None) else ()
        return [boxed(*word) for line in lines for word in line if word[2] is not None]

    def read_all(photos: Sequence[Path]) -> list[list[Prediction]]:
        with ThreadPoolExecutor(engines) as pool:
            return list(pool.map(read, photos))

    return read_all


def mmocr_lmdb(folder: Path, rows: Sequence[tuple[str, str]]) -> None:
    dumper = import_preparers().dumpers.TextRecogLMDBDumper(task='textrecog', split='train', data_root=str(folder))
    with redirect_stdout(None):
        dumper.dump({'data_list': [{'img_path': name, 'instances': [{'text': text}]} for name, text in rows]})


def parseq_settings() -> Config:
    return Config.fromfile(Path(__file__).parents[1] / 'configs/indic_parseq/parseq_hindi.py')


def untrained_parseqs(length: int, device: torch.device) -> tuple[Any, Any]:
    """This project's PARSeq-S and docTR's. They never write an end token, and so stop at `length`."""
    from doctr.models.recognition import parseq

    init_default_scope('mmocr')
    settings = parseq_settings().model
    settings.init_from, settings.decoder.max_seq_len = None, length
    ours, theirs = MODELS.build(settings), parseq(pretrained=False, pretrained_backbone=False, max_length=length)
    ours.init_weights()
    ours.decoder.network.head.bias.data[0] = theirs.head.bias.data[theirs.vocab_size] = -100
    return ours.to(device).eval(), theirs.to(device).eval()


def predicting(model: Any) -> Callable[[Any], Any]:
    return lambda images: model.predict(images, [TextRecogDataSample() for _ in range(len(images))])


def untrained_recognisers(length: int) -> dict[str, tuple[Callable[[Any], Any], tuple[int, ...]]]:
    """Each reads a batch of the given shape on the CPU."""
    ours, theirs = untrained_parseqs(length, torch.device('cpu'))
    systems: dict[str, Any] = {'PARSeq-S': (predicting(ours), (3, 32, 128)), "docTR's PARSeq-S": (theirs, (3, 32, 128))}
    for name, config, shape in (
        ("MMOCR's CRNN", 'crnn/crnn_mini-vgg_5e_mj.py', (1, 32, 128)),
        ("MMOCR's ABINet", 'abinet/abinet_20e_st-an_mj.py', (3, 32, 128)),
    ):
        systems[name] = predicting(MODELS.build(get_config(f'mmocr::textrecog/{config}').model).eval()), shape
    return systems
