import zipfile

import numpy as np
import pytest

from helpers import write
from ocr_common.errors import InputError
from toss.converters.parsers import parse_icdar
from toss.evaluation import SpottingPointMetric, SpottingPolygonMetric, TranscriptionMetric
from toss.evaluation.protocols import word_centre


def box(left, width=100):
    return [left, 0, left + width, 0, left + width, 20, left, 20]


def photo(truths, predictions, name='img_1.jpg'):
    """Words are (text, polygon), and predictions may add a score."""
    scores = [word[2] if len(word) > 2 else 1.0 for word in predictions]
    return {
        'img_path': name,
        'gt_instances': {'texts': [w[0] for w in truths], 'polygons': [w[1] for w in truths]},
        'pred_instances': {
            'texts': [w[0] for w in predictions],
            'polygons': [w[1] for w in predictions],
            'scores': scores,
        },
    }


def score(metric, *photos):
    metric.process(None, photos)
    return {key.split('/')[-1]: value for key, value in metric.evaluate(len(photos)).items()}


def test_a_wrong_reading_uses_up_a_polygon_but_not_a_point():
    sample = photo([('Exit', box(0))], [('EXIF', box(0), 0.9), ('EXIT', box(5), 0.8)])
    assert score(SpottingPointMetric(), sample)['recall'] == 1
    assert score(SpottingPolygonMetric(), sample)['recall'] == 0


@pytest.mark.parametrize('metric', [SpottingPointMetric, SpottingPolygonMetric])
def test_ignored_words_repeats_and_empty_photos(metric):
    busy = photo(
        [('go', box(0)), ('###', box(200)), ('on', box(400))], [('go', box(0)), ('go', box(0), 0.5), ('x', box(200))]
    )
    scores = score(metric(), busy, photo([], [('ghost', box(0), 0.4)]), photo([], []))
    assert (scores['precision'], scores['recall'], scores['hmean']) == pytest.approx((1 / 3, 1 / 2, 2 / 5))
    assert (scores['best_hmean'], scores['best_threshold']) == pytest.approx((2 / 3, 1))


def test_a_far_point_is_right_but_not_inside():
    scores = score(SpottingPointMetric(), photo([('go', box(0))], [('go', box(900))]))
    assert (scores['hmean'], scores['inside']) == (1, 0)


def test_the_centre_of_an_arch_lies_on_it():
    arch = np.array([[0, 50], [50, 0], [100, 50], [90, 60], [50, 20], [10, 60]])
    assert word_centre(arch).tolist() == pytest.approx([50, 10])


def test_word_spotting_rule():
    truths = [
        (text, box(200 * place)) for place, text in enumerate(["Joe's", 'to', 'A4X', 'a.b.c', '-OPEN!', '\u095bरूर'])
    ]
    found = [('JOE', box(0)), ('so', box(200)), ('open', box(800)), ('ज\u093cरूर', box(1000))]
    assert score(SpottingPointMetric(word_spotting=True), photo(truths, found))['hmean'] == 1


@pytest.mark.parametrize(('kind', 'precision'), [('weak', 1), ('full', 1), ('generic', 0.5)])
def test_lexicons(tmp_path, kind, precision):
    lexicon, pairs = write(tmp_path / 'l.txt', 'JOES\nGARDEN\n'), write(tmp_path / 'p.txt', "JOES Joe's\n")
    sample = photo([("Joe's", box(0))], [('J0ES', box(0)), ('zzz', box(300))])
    scores = score(SpottingPointMetric(str(lexicon), kind, str(pairs)), sample)
    assert (scores['recall'], scores['precision']) == (1, precision)


def test_a_strong_lexicon_is_per_photo(tmp_path):
    for name, entry in (('a', 'CAR'), ('b', 'BAT')):
        write(tmp_path / f'voc_{name}.txt', entry)
    photos = [photo([(text, box(0))], [('cat', box(0))], f'{name}.jpg') for name, text in (('a', 'car'), ('b', 'bat'))]
    assert (
        score(SpottingPolygonMetric(lexicon=f'{tmp_path}/voc_{{stem}}.txt', lexicon_kind='strong'), *photos)['hmean']
        == 1
    )
    with pytest.raises(InputError, match='no lexicon'):
        SpottingPointMetric(str(tmp_path / 'missing.txt'))


def test_word_lists_are_scored_without_locations():
    sample = photo([('go', None), ('go', None), ('on', None)], [('GO', box(0)), ('off', box(0))])
    del sample['gt_instances']['polygons']
    assert score(TranscriptionMetric(), sample)['hmean'] == pytest.approx(2 / 5)
    with pytest.raises(InputError, match='needs polygons'):
        score(SpottingPointMetric(), sample)


def test_mangos_published_figures(reference_data, tmp_path):
    for name in ('icdar2013_gt', 'mango_predictions'):
        zipfile.ZipFile(reference_data / 'metric_check' / f'{name}.zip').extractall(tmp_path)

    def words(path):
        return [(word['text'], word['polygon']) for word in parse_icdar(path)] if path.exists() else []

    photos = [photo(words(path), words(tmp_path / path.name[3:])) for path in tmp_path.glob('gt_*.txt')]
    scores = score(SpottingPolygonMetric(), *photos)
    assert [round(scores[key], 4) for key in ('recall', 'precision', 'hmean')] == [0.7950, 0.8256, 0.8100]
    assert round(score(SpottingPolygonMetric(iou=0.5, ignored_share=0.5), *photos)['hmean'], 4) == 0.0166
    assert round(score(SpottingPointMetric(), *photos)['hmean'], 4) == 0.8120


@pytest.mark.parametrize('metric', [SpottingPointMetric, SpottingPolygonMetric])
@pytest.mark.parametrize('word_spotting', [False, True])
def test_indic_words_are_compared_in_canonical_form(metric, word_spotting):
    truths = [('\u095bमीन', box(0)), ('അവന്\u200d', box(200)), ('कील', box(400)), ('पानी', box(600))]
    predictions = [('ज\u093cमीन', box(0)), ('അവൻ', box(200)), ('काल', box(400)), ('भारत', box(600))]
    assert score(metric(word_spotting=word_spotting), photo(truths, predictions))['hmean'] == 0.5
