"""The other readers that the measurements compare with. None is a dependency of the plugin."""

import csv
import io
import os
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from ocr_common.text import canonical
from toss.evaluation.protocols import Prediction

TESSERACT_NAMES = {
    'bengali': 'ben', 'gujarati': 'guj', 'hindi': 'hin', 'kannada': 'kan', 'malayalam': 'mal', 'marathi': 'mar',
    'odia': 'ori', 'punjabi': 'pan', 'tamil': 'tam', 'telugu': 'tel', 'english': 'eng',
}  # fmt: skip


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
