"""How well are Indic scenes read end to end? Both kinds of scene are made here; neither is a real photo."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

import peers
from indic_parseq import PARSeqInferencer
from ocr_common.images import expand_folders, read_image, resize, write_image
from ocr_common.labels import read_table
from ocr_common.memory import keep_freed_memory
from ocr_common.output import progress
from ocr_common.text import SCRIPTS, script_of
from toss import TOSSInferencer
from toss.datasets import SyntheticPageDataset
from toss.evaluation.protocols import Prediction, Truth, judge_points

PATH = click.Path(path_type=Path)
_SIZE, _CROPS_PER_SCENE, _CROP_HEIGHTS = (800, 600), 6, (28, 96)


def f_by_script(photos: Iterable[tuple[Sequence[Truth], Sequence[Prediction]]], least: float = 0) -> dict[str, float]:
    """Point F, with each word counted under the script that it is written in."""
    right, total = defaultdict[str, int](int), defaultdict[str, int](int)
    for truths, found in photos:
        found = sorted((word for word in found if word.score >= least), key=lambda word: -word.score)
        for word, verdict in zip(found, judge_points(truths, found), strict=True):
            right[script_of(word.text)] += verdict.right
        for text in [word.text for word in truths] + [word.text for word in found]:
            total[script_of(text)] += 1
    return {script: 200 * right[script] / max(total[script], 1) for script in SCRIPTS}


@click.group(help=__doc__)
@click.option('--model', type=PATH)
@click.option('--recognizer', type=PATH)
@click.pass_context
def main(context: click.Context, **files: Path | None) -> None:
    keep_freed_memory()
    context.obj = files


@main.command()
@click.argument('fonts', type=PATH)
@click.argument('backgrounds', type=PATH)
@click.argument('out', type=PATH)
@click.option('--count', default=500, show_default=True)
@click.option('--seed', default=0, show_default=True)
@click.option('--tesseract/--no-tesseract', default=True)
@click.pass_obj
def synthetic(
    files: dict[str, Path], fonts: Path, backgrounds: Path, out: Path, count: int, seed: int, tesseract: bool
) -> None:
    """Signboards of held-out words, in FONTS alone. Tesseract is told the languages, and gets its best threshold."""
    spotter = TOSSInferencer(files['model'], recognizer=files['recognizer'], indic=True)
    languages = [language for language in peers.TESSERACT_NAMES if language != 'english']
    style: dict[str, Any] = {
        'size': (640, 480),
        'words': (6, 14),
        'text_size': (18, 80),
        'backgrounds': str(backgrounds),
    }
    ours, theirs = list[Any](), list[Any]()
    for number, language in enumerate(progress(languages, 'Languages')):
        pages = SyntheticPageDataset(
            (), count // len(languages), 100 * seed + number, True, [language], str(fonts), False, **style
        )
        paths, truths = [out / f'{language}_{index}.png' for index in range(len(pages))], []
        for path, page in zip(paths, pages.drawn(language)):
            write_image(path, page['img'])
            truths.append([Truth(w['text'], np.reshape(w['polygon'], (-1, 2)), False) for w in page['instances']])
        ours += zip(truths, map(peers.predictions, spotter(paths)))
        if tesseract:
            names = dict.fromkeys(peers.TESSERACT_NAMES[name] for name in (language, 'hindi', 'english'))
            theirs += zip(truths, peers.tesseract_photos(paths, list(names)))
    sweeps = [f_by_script(theirs, least) for least in np.arange(0, 1, 0.1)]
    for script, score in f_by_script(ours).items():
        click.echo(f'{script}: F {score:.1f}' + tesseract * f', Tesseract {max(each[script] for each in sweeps):.1f}')


def compose(crops: Sequence[np.ndarray], photo: Path, rng: random.Random) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each crop at a random size and place in its own row of the photo. Returns the scene and the crops' boxes."""
    scene, boxes, row = resize(read_image(photo), *_SIZE).copy(), [], _SIZE[1] // _CROPS_PER_SCENE
    for number, crop in enumerate(crops):
        scale = min(rng.uniform(*_CROP_HEIGHTS) / crop.shape[0], _SIZE[0] / crop.shape[1])
        height, width = (max(1, int(side * scale)) for side in crop.shape[:2])
        left, top = rng.randint(0, _SIZE[0] - width), number * row + rng.randint(0, row - height)
        scene[top : top + height, left : left + width] = resize(crop, width, height)
        boxes.append(np.array([[left, top], [left + width, top], [left + width, top + height], [left, top + height]]))
    return scene, boxes


@main.command()
@click.argument('table', type=PATH)
@click.argument('backgrounds', type=PATH)
@click.argument('out', type=PATH)
@click.pass_obj
def composed(files: dict[str, Path], table: Path, backgrounds: Path, out: Path) -> None:
    """The real crops of TABLE, pasted on photos. Of the words read rightly as crops, how many are in the scene?"""
    rows, photos, rng = read_table(table), expand_folders([backgrounds]), random.Random(0)
    crops = [read_image(table.parent / row.image) for row in rows]
    alone = PARSeqInferencer(files['recognizer'])(crops)
    spotter, kept = TOSSInferencer(files['model'], recognizer=files['recognizer'], indic=True), []
    for start in progress(range(0, len(rows), _CROPS_PER_SCENE), 'Scenes'):
        scene, boxes = compose(crops[start : start + _CROPS_PER_SCENE], rng.choice(photos), rng)
        write_image(out / f'{start}.png', scene)
        found = peers.predictions(spotter(scene)[0])
        for row, reading, box in zip(rows[start:], alone[start:], boxes):
            if reading['text'] == row.text:
                inside = (word for word in found if (box[0] <= word.point).all() and (word.point <= box[2]).all())
                kept.append(any(word.text == row.text for word in inside))
    click.echo(f'{sum(kept)} of the {len(kept)} words read rightly as crops are read in scenes: {np.mean(kept):.1%}')


if __name__ == '__main__':
    main()
