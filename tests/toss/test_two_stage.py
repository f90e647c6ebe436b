import cv2
import numpy as np
import pytest
import shapely
import torch
from mmengine.hub import get_config
from mmengine.runner import Runner, load_checkpoint
from mmocr.apis import MMOCRInferencer
from mmocr.registry import MODELS

from helpers import ROOT, board, config, invoke, losses, records, word_image, write
from ocr_cli import toss_command
from ocr_common.errors import InputError
from ocr_common.images import write_image
from ocr_common.text import script_of
from toss import TOSSInferencer
from toss.converters import convert
from toss.datasets import PackTranscriptions, SyntheticPageDataset
from toss.models import TOSS

WORDS = ['भारत', 'বাংলা', 'ਪੰਜਾਬ', 'ગુજરાત', 'ଓଡିଶା', 'சென்னை', 'తెలుగు', 'ಕನ್ನಡ', 'കേരളം', 'GARDEN']


def texts(record):
    return [word['text'] for word in sorted(record['words'], key=lambda word: word['point'][1])]


@pytest.fixture(scope='module')
def crnn(tmp_path_factory):
    """Stock CRNN. Its published weights cannot be assumed, so it is given some that always read "7"."""
    folder = tmp_path_factory.mktemp('crnn')
    settings = get_config('mmocr::textrecog/crnn/crnn_mini-vgg_5e_mj.py')
    model = MODELS.build(settings.model)
    head = model.decoder.decoder[1].embedding
    head.weight.data.zero_()
    head.bias.data[model.decoder.dictionary.char2idx('7')] = 50
    torch.save({'state_dict': model.state_dict(), 'meta': {}}, folder / 'crnn.pth')
    settings.dump(folder / 'crnn.py')
    return settings, str(folder / 'crnn.py'), str(folder / 'crnn.pth')


def test_every_script_is_found_and_read(tmp_path):
    write_image(tmp_path / 'a.png', board(*WORDS[:5]))
    write_image(tmp_path / 'b.png', board(*WORDS[5:]))
    first, second = records(invoke(toss_command.main, 'spot', '--indic', tmp_path, '--draw', tmp_path / 'drawn'))
    assert texts(first) + texts(second) == WORDS


def test_the_demos_signboard_is_read():
    (record,) = TOSSInferencer(indic=True)(ROOT / 'examples' / 'signboard.jpg')
    assert {'சென்னை', 'चेन्नई', 'CHENNAI', 'স্বাগতম'} <= set(texts(record))


def test_thorough_reading_gives_each_word_once_and_none_on_a_blank_wall():
    found = TOSSInferencer(thorough=True, batch_size=2)([board('GARDEN', 'OPEN', 'OPEN'), board(' ')])
    assert list(map(texts, found)) == [['GARDEN', 'OPEN', 'OPEN'], []]


def turned(photo, degrees):
    """On a square ground, clockwise."""
    matrix = cv2.getRotationMatrix2D((130, 50), -degrees, 1) + np.array([[0, 0, 126], [0, 0, 206]])
    return cv2.warpAffine(photo, matrix, (768, 768), borderValue=(90, 30, 10))


@pytest.mark.parametrize(('thorough', 'degrees'), [(False, 45), (True, 65)])
def test_steep_words_are_read_and_outlined_in_their_own_photos(thorough, degrees):
    photos = {'GARDEN': turned(board('GARDEN'), degrees), 'STREET': turned(board('STREET'), -degrees)}
    found = TOSSInferencer(thorough=thorough, batch_size=2)(list(photos.values()))
    for record, (text, photo) in zip(found, photos.items()):
        assert texts(record) == [text]
        ink = shapely.MultiPoint(np.argwhere(photo[..., 2] > 128)[:, ::-1]).convex_hull
        outline = shapely.Polygon(record['words'][0]['polygon'])
        assert ink.intersection(outline).area > 0.5 * ink.union(outline).area


def test_stand_ins_never_reach_a_user():
    photo = board('भारत', 'GARDEN')
    assert texts(TOSSInferencer(TOSS.indic_file)(photo)[0]) == ['GARDEN']
    assert texts(TOSSInferencer(TOSS.indic_file, reread=True)(photo)[0]) == ['GARDEN']
    with pytest.raises(InputError, match='read again'):
        TOSSInferencer(indic=True, reread=False)


def test_the_indic_config_scores_converted_scenes(tmp_path, monkeypatch):
    write_image(tmp_path / 'test' / '1.png', board('भारत', 'சென்னை'))
    write(tmp_path / 'test' / '1_gt.txt', '0 40 30 140 30 140 75 40 75 भारत\n1 40 130 220 130 220 175 40 175 மதுரை')
    convert('indicstr12', tmp_path / 'test', tmp_path / 'data')
    monkeypatch.setenv('PHOTOS', str(tmp_path / 'data'))
    settings = config('toss/two_stage_indic', work_dir=str(tmp_path), load_from=str(TOSS.indic_file))
    assert Runner.from_cfg(settings).test()['point/hmean'] == 0.5


def test_a_stock_recogniser_reads_the_regions(crnn):
    settings, _, weights = crnn
    grey = {'type': 'LoadImageFromNDArray', 'color_type': 'grayscale'}
    pipeline = [grey, *(step for step in settings.test_pipeline[1:] if step['type'] != 'LoadOCRAnnotations')]
    stock = {'recognizer': settings.model, 'recognizer_weights': weights, 'recognizer_pipeline': pipeline}
    model = MODELS.build({**config('toss/two_stage_indic').model, **stock}).eval()
    load_checkpoint(model, str(TOSS.indic_file), strict=True)
    with torch.no_grad():
        (sample,) = model.test_step({'inputs': [torch.from_numpy(board('भारत', 'বাংলা')).permute(2, 0, 1)]})
    assert sample.pred_instances.texts == ['7', '7']


def test_toss_is_the_detector_beside_a_stock_recogniser(crnn):
    both = MMOCRInferencer(str(ROOT / 'configs/toss/toss_small.py'), str(TOSS.bundled_file), *crnn[1:], device='cpu')
    result = both(board('GARDEN', 'Coffee'), return_vis=True)
    (found,) = result['predictions']
    assert found['rec_texts'] == ['7', '7'] and sorted(polygon[1] // 100 for polygon in found['det_polygons']) == [0, 1]


def test_signboards_mix_a_local_script_with_english_and_hindi():
    pages = SyntheticPageDataset(length=12, languages=['tamil', 'bengali'], blank=0).drawn('')
    scripts = [{script_of(word['text']) for word in page['instances']} - {'Common'} for page in pages]
    assert set().union(*scripts) == {'Tamil', 'Bengali', 'Latin', 'Devanagari'}
    assert max(map(len, scripts)) > 1 and not any({'Tamil', 'Bengali'} <= page for page in scripts)


def test_a_spotter_learns_to_spell_words_whose_signs_are_drawn_out_of_order():
    torch.manual_seed(0)
    model = MODELS.build(config('toss/toss_hindi_quickstart', model__backbone__pretrained=None, model__width=48).model)
    model.init_weights()
    labels = ['किसी', 'हिन्दी', 'कुर्सी']
    photos = [board(text, size=28)[16:80, 16:144] for text in labels]
    samples = [PackTranscriptions()({'img': p, 'instances': [{'text': text}]}) for p, text in zip(photos, labels)]
    optimiser = torch.optim.AdamW(model.parameters(), 2e-3)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(1, (300 - step) / 120))
    for step in range(300):
        for sample in samples:
            sample['data_samples'].set_metainfo({'ink_prior': float(step < 30), 'map_only': step < 40})
        optimiser.zero_grad()
        sum(losses(model, samples).values()).backward()
        optimiser.step()
        schedule.step()
    model.precision = 'float32'  # it only just knows its three pictures
    with torch.no_grad():
        found = model.eval().test_step({'inputs': [sample['inputs'] for sample in samples]})
    assert [sample.pred_instances.texts for sample in found] == [[text] for text in labels]


def test_small_scattered_words_are_found_in_a_batch_with_a_blank_photo():
    photo = np.full((768, 1024, 3), (90, 30, 10), np.uint8)
    for text, (top, left) in {'GARDEN': (60, 80), 'STREET': (640, 820), 'MARKET': (660, 70)}.items():
        strip = word_image(text, 22)
        photo[top:, left:][: strip.shape[0], : strip.shape[1]] = strip
    blank, signs = TOSSInferencer(batch_size=2)([np.zeros_like(photo), photo])
    assert blank['words'] == [] and texts(signs) == ['GARDEN', 'STREET', 'MARKET']


def test_photos_that_share_the_recognisers_batches_keep_their_own_words():
    photos = [board('COFFEE', 'HOUSE'), np.zeros((220, 480, 3), np.uint8), board('GARDEN', 'STREET')]
    found = [{word['text'] for word in record['words']} for record in TOSSInferencer(batch_size=3)(photos)]
    assert found == [{'COFFEE', 'HOUSE'}, set(), {'GARDEN', 'STREET'}]
