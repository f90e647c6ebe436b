"""Times this project and its peers on the same inputs and threads, with accuracy beside each time.

The peers are not dependencies: `pip install rapidocr python-doctr`, and Debian's tesseract-ocr with its languages.
DATA holds the converted icdar2013 and bengali_words. Throughput leaves start-up out.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import click
import cv2
import numpy as np
import torch

import peers
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets import SyntheticWordDataset
from indic_parseq.models import PARSeq
from ocr_common.images import write_image
from ocr_common.labels import read_json
from ocr_common.memory import keep_freed_memory
from toss import TOSSInferencer
from toss.datasets import SyntheticPageDataset
from toss.evaluation.lexicon import Lexicon
from toss.evaluation.protocols import Prediction, Truth, judge_points
from toss.models import TOSS

ROOT, DATA = Path(__file__).parents[1], Path(os.environ.get('DATA', 'data'))
SECTIONS: dict[str, Callable[[], None]] = {}


def section(measure: Callable[[], None]) -> Callable[[], None]:
    SECTIONS[measure.__name__] = measure
    return measure


def report(work: str, system: str, figure: str) -> None:
    click.echo(f'| {work} | {system} | {figure} |')


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def in_turns(systems: Mapping[str, Callable[[Any], Any]], inputs: Sequence[Path]) -> Iterator[tuple[str, float, Any]]:
    """Each system's inputs a second without its start-up, and its results. Turns even out the machine's moods."""
    start_ups = {name: min(timed(read, inputs[:2])[0] for _ in range(2)) for name, read in systems.items()}
    rounds = [{name: timed(read, inputs) for name, read in systems.items()} for _ in range(3)]
    for name, start_up in start_ups.items():
        yield name, (len(inputs) - 2) / (median(each[name][0] for each in rounds) - start_up), rounds[0][name][1]


def command(program: str, *arguments: object) -> str:
    line = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True, cwd=ROOT).stdout


def test_split(name: str) -> tuple[list[Path], list[list[dict[str, Any]]]]:
    records = read_json(DATA / name / 'test.json')['data_list']
    return [DATA.resolve() / name / each['img_path'] for each in records], [each['instances'] for each in records]


def point_f(labels: Sequence[Sequence[dict[str, Any]]], found: Sequence[Sequence[Prediction]]) -> float:
    truths = [[Truth(w['text'], np.reshape(w['polygon'], (-1, 2)), w['ignore']) for w in words] for words in labels]
    verdicts = [verdict for photo in zip(truths, found, strict=True) for verdict in judge_points(*photo)]
    counted = sum(not truth.ignored for photo in truths for truth in photo)
    return 200 * sum(verdict.right for verdict in verdicts) / (len(verdicts) + counted)


@section
def spot() -> None:
    photos, labels = test_split('icdar2013')
    ours = TOSSInferencer()
    systems = {
        'TOSSInferencer': lambda paths: [peers.predictions(record) for record in ours(paths)],
        'RapidOCR': peers.rapidocr(torch.get_num_threads()),
        'RapidOCR, an engine for each core': peers.rapidocr(1, torch.get_num_threads()),
    }
    for name, rate, found in in_turns(systems, photos):
        report('ICDAR 2013 test photos', name, f'{rate:.2f} photos/s, F {point_f(labels, found):.1f}')


@section
def read() -> None:
    crops, labels = test_split('bengali_words')
    crops, labels = 10 * crops, 10 * labels
    ours = PARSeqInferencer()
    systems: dict[str, Callable[[Sequence[Path]], list[str]]] = {
        'PARSeqInferencer': lambda paths: [record['text'] for record in ours(paths)],
        'Tesseract, a process for each core': lambda paths: peers.tesseract_words(paths, 'ben', os.cpu_count() or 1),
    }
    for name, rate, texts in in_turns(systems, crops):
        right = np.mean([text == words[0]['text'] for text, words in zip(texts, labels, strict=True)])
        report('Bengali test crops', name, f'{rate:.0f} words/s, {right:.1%} right')


@section
def recognisers() -> None:
    """Random weights, which are made to write words of ten characters."""
    systems = peers.untrained_recognisers(10)
    for batch in (1, 32):
        times: dict[str, list[float]] = {name: [] for name in systems}
        for _, (name, (recognise, shape)) in product(range(4), systems.items()):
            images = torch.rand(batch, *shape)
            with torch.inference_mode():
                times[name] += [timed(recognise, images)[0] for _ in range(1 + 16 // batch)]
        for name, seconds in times.items():
            report(f'Batches of {batch}', name, f'{1000 * median(seconds) / batch:.1f} ms a word')


@section
def start() -> None:
    examples = ROOT / 'examples'
    lines = {
        'import mmocr.models': ('python', '-c', peers.BARE_IMPORT),
        'toss spot': ('toss', 'spot', examples / 'sign.jpg'),
        'indic-parseq read': ('indic-parseq', 'read', examples / 'words' / 'hindi.png'),
        'toss --help': ('toss', '--help'),
    }
    for name, line in lines.items():
        report('From a cold start to the exit', name, f'{min(timed(command, *line)[0] for _ in range(3)):.2f} s')


@section
def train() -> None:
    for config in ('toss/toss_finetune', 'indic_parseq/parseq_finetune'):
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(PHOTOS=str(DATA.resolve() / 'icdar2013'), WORDS=str(DATA.resolve() / 'bengali_words'))
            options = ['train_cfg.max_iters=12', 'default_hooks.logger.interval=12', 'log_processor.window_size=9']
            options += ['val_cfg=None', 'val_dataloader=None', 'val_evaluator=None']
            log = command(
                'mim', 'train', 'mmocr', f'configs/{config}.py', '--work-dir', folder, '--cfg-options', *options
            )
        step, waiting = map(float, re.findall(r' time: (\S+) +data_time: (\S+)', log)[-1])
        report('mim train', Path(config).name, f'{step:.2f} s a step, {waiting / step:.0%} of it waiting for data')


@section
def test() -> None:
    os.environ.update(WORDS=str(DATA.resolve() / 'bengali_words'))
    for config, weights in (('toss/two_stage_icdar2013', TOSS), ('indic_parseq/parseq_finetune', PARSeq)):
        with tempfile.TemporaryDirectory() as folder:
            line = ('tools/test.py', f'configs/{config}.py', weights.bundled_file, '--work-dir', folder)
            report('tools/test.py, with start-up', Path(config).name, f'{timed(command, "python", *line)[0]:.1f} s')


@section
def synthesis() -> None:
    for name, samples in (
        ('448 × 448 pages', SyntheticPageDataset(size=(448, 448))),
        ('Words', SyntheticWordDataset()),
    ):
        seconds, _ = timed(lambda drawn: [drawn[index] for index in range(200)], samples)
        report('Synthesis on one core', name, f'{200 / seconds:.0f} a second')


@section
def lexicon() -> None:
    texts = [word['text'][::-1] for words in test_split('icdar2013')[1] for word in words if not word['ignore']]
    seconds, _ = timed(lambda: Lexicon(DATA / 'icdar2013' / 'lexicons' / 'generic.txt').nearest(texts, None))
    report('The generic lexicon', f'{len(texts)} misread words', f'{seconds:.2f} s')


def _with_peak(program: str, *arguments: object) -> str:
    """The time and the peak memory of a command."""
    line = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    # From a small process, since a child's peak starts at its parent's size.
    launcher = 'import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); '
    launcher += 'print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)'
    seconds, kilobytes = timed(command, 'python', '-c', launcher, *line)
    return f'{seconds:.1f} s, {int(kilobytes) / 1024:.0f} MB'


def _drop_from_cache(paths: Sequence[Path]) -> None:
    """So that every system reads from the disk."""
    os.sync()
    for path in paths:
        with path.open('rb', buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _concatenate(paths: Sequence[Path], out: Path) -> None:
    with out.open('wb') as file:
        file.writelines(map(Path.read_bytes, paths))
        file.flush()
        os.fsync(file.fileno())


@section
def convert() -> None:
    sources, labels = test_split('bengali_words')
    for count in (25_000, 250_000):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, 'crops')
            folder.mkdir()
            rows = [(f'{n}.jpg', labels[n % len(labels)][0]['text']) for n in range(count)]
            for number, (name, _) in enumerate(rows):
                (folder / name).write_bytes(sources[number % len(sources)].read_bytes())
            (folder / 'train.tsv').write_text(''.join(f'{name}\t{text}\n' for name, text in rows), 'utf-8')
            paths, work = [folder / name for name, _ in rows], f'{count:,} crops to LMDB'
            _drop_from_cache(paths)
            ours = _with_peak('indic-parseq', 'convert', 'folder', folder, Path(scratch, 'out'), '--lmdb')
            report(work, 'indic-parseq convert, with start-up', ours)
            _drop_from_cache(paths)
            report(work, "MMOCR's dumper", f'{timed(peers.mmocr_lmdb, folder, rows)[0]:.1f} s')
            _drop_from_cache(paths)
            report(work, 'Copying their bytes to one file', f'{timed(_concatenate, paths, folder / "all")[0]:.1f} s')


@section
def scaling() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        photos = test_split('icdar2013')[0]
        for chosen in (photos[::10], photos):
            report('toss spot, with start-up', f'{len(chosen)} photos', _with_peak('toss', 'spot', *chosen))
        for words in (15, 150):
            page = np.full((960, 1280, 3), 240, np.uint8)
            for number in range(words):
                cv2.putText(page, 'STREET', (20 + 160 * (number % 8), 40 + 48 * (number // 8)), 0, 1, (0, 0, 0), 2)
            write_image(Path(scratch, 'page.png'), page)
            report(
                'toss spot, with start-up',
                f'10 photos of {words} words',
                _with_peak('toss', 'spot', *[Path(scratch, 'page.png')] * 10),
            )


@section
def transcription() -> None:
    import speech
    from toss.voice.transcriber import Transcriber

    for style in ('words', 'nato'):
        said = [speech.say(speech.as_spoken(word, style)) for word in ('garden', 'coffee', 'street', 'open', 'hotel')]
        hear = Transcriber(style).hear
        report('Transcription', style, f'{median(timed(hear, utterance)[0] for utterance in said):.2f} s a word')


@click.command(help=__doc__)
@click.argument('sections', nargs=-1, type=click.Choice(list(SECTIONS)))
def main(sections: Sequence[str]) -> None:
    keep_freed_memory()
    click.echo(f'{torch.get_num_threads()} threads')
    for name in sections or SECTIONS:
        SECTIONS[name]()


if __name__ == '__main__':
    main()
