"""Does `toss locate` find known words, and does it expose wrong labels? Takes a converted split with polygons."""

import random
from pathlib import Path

import click
import numpy as np
import shapely
import torch

from ocr_common.images import read_image
from ocr_common.labels import is_counted, read_json
from ocr_common.output import progress
from toss import TOSSLocator
from toss.models.locating import locate


def inside(points: list[np.ndarray], texts: list[str], words: list[dict]) -> int:
    """Each point counts for one word of its spelling."""
    left = list(words)
    for point, text in zip(points, texts):
        for word in left:
            outline = shapely.Polygon(np.reshape(word['polygon'], (-1, 2)))
            if word['text'].lower() == text.lower() and shapely.intersects_xy(outline, *point):
                left.remove(word)
                break
    return len(words) - len(left)


@click.command(help=__doc__)
@click.argument('annotations', type=click.Path(path_type=Path))
@click.option('--model', type=click.Path(path_type=Path))
@torch.inference_mode()
def main(annotations: Path, model: Path | None) -> None:
    spotter, rng = TOSSLocator(model).model, random.Random(0)
    photos = [(p['img_path'], list(filter(is_counted, p['instances']))) for p in read_json(annotations)['data_list']]
    vocabulary = [word['text'] for _, words in photos for word in words]
    replaced = set(rng.sample(range(len(vocabulary)), round(len(vocabulary) / 10)))
    found, scores = 0, list[float]()
    for path, words in progress(photos, 'Locating'):
        image, texts = read_image(annotations.parent / path, upright=False), [word['text'] for word in words]
        places = locate(spotter, image, [[text] for text in texts])
        found += inside([p.point for p in places if p], [p.text for p in places if p], words)
        others = [text for text in vocabulary if text.lower() not in map(str.lower, texts)]
        spoilt = [rng.choice(others) if len(scores) + place in replaced else text for place, text in enumerate(texts)]
        if spoilt != texts:
            places = locate(spotter, image, [[text] for text in spoilt])
        scores += [place.score if place else 0 for place in places]
    worst = set(np.argsort(scores)[: round(0.15 * len(scores))].tolist())
    click.echo(
        f'{100 * found / len(vocabulary):.1f}% of {len(vocabulary)} words have their point inside the true outline'
    )
    click.echo(
        f'{100 * len(worst & replaced) / len(replaced):.1f}% of {len(replaced)} wrong labels rank in the worst 15%'
    )
    wrong = np.isin(np.arange(len(scores)), list(replaced))
    for limit in (0.2, 0.25, 0.3, 0.4):
        doubted = np.array(scores) < limit
        click.echo(
            f'below {limit}: {doubted[wrong].mean():.1%} of wrong and {doubted[~wrong].mean():.1%} of right labels'
        )


if __name__ == '__main__':
    main()
