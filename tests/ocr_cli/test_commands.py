import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import shapely
from PIL import Image

from helpers import ROOT, SIGN, board, data_list, invoke, records, save_image, word_image, write
from ocr_cli import parseq_command, toss_command
from ocr_common.images import read_image, write_image
from ocr_common.word_sets.convert import FORMATS as WORD_FORMATS
from toss import TOSSInferencer
from toss.converters.convert import FORMATS as PHOTO_FORMATS

toss, parseq = toss_command.main, parseq_command.main


@pytest.fixture(scope='module')
def spotter():
    return TOSSInferencer()


def texts(record):
    return sorted(word['text'] for word in record['words'])


def test_the_commands_offer_every_format():
    assert set(toss_command.FORMATS) == {'folder', *PHOTO_FORMATS} and set(parseq_command.FORMATS) == set(WORD_FORMATS)


def test_spot_keeps_order_reports_bad_files_and_draws_apart(tmp_path):
    for folder, text in (('a', 'GARDEN'), ('b', 'Coffee')):
        write_image(tmp_path / folder / '1.png', board(text))
    inputs = [tmp_path / 'b', write(tmp_path / 'bad.jpg', 'junk'), tmp_path / 'missing.jpg', tmp_path / 'a' / '1.png']
    result = invoke(toss, 'spot', *inputs, '--draw', tmp_path / 'drawn')
    coffee, bad, missing, garden = records(result)
    assert result.exit_code == 1 and 'bad.jpg' in bad['error'] and 'missing.jpg' in missing['error']
    assert (texts(coffee), texts(garden)) == (['Coffee'], ['GARDEN'])
    (word,) = garden['words']
    assert shapely.box(40, 32, 200, 70).contains(shapely.Point(word['point'])) and 0.5 < word['score'] <= 1
    assert len(list((tmp_path / 'drawn').rglob('*.jpg'))) == 2


def test_coordinates_are_those_of_the_upright_photo_at_any_size(spotter, tmp_path):
    exif, large = Image.Exif(), cv2.resize(board('GARDEN', ' ', ' '), None, fx=8, fy=8)
    exif[0x112] = 6
    Image.fromarray(np.rot90(large[..., ::-1])).save(tmp_path / 'phone.jpg', exif=exif)
    ((word,),) = (record['words'] for record in spotter(tmp_path / 'phone.jpg'))
    truth, outline = shapely.box(320, 270, 1600, 520), shapely.Polygon(word['polygon'])
    assert word['text'] == 'GARDEN' and truth.intersection(outline).area > 0.5 * truth.union(outline).area


def test_odd_images_and_photos_without_text(spotter):
    blank = [np.full(shape, 200, np.uint8) for shape in ((1, 1), (1, 900, 3), (300, 400, 3))]
    assert [record['words'] for record in spotter(blank)] == [[]] * 3
    assert 'uint8' in spotter(np.zeros((9, 9, 3)))[0]['error']


def test_a_batch_reads_as_single_photos_do(spotter):
    photos = [board('GARDEN'), board('Coffee', 'OPEN', 'OPEN')]
    expected = [['GARDEN'], ['Coffee', 'OPEN', 'OPEN']]
    assert list(map(texts, TOSSInferencer(batch_size=2)(photos))) == list(map(texts, spotter(photos))) == expected


def test_spot_with_a_lexicon(tmp_path):
    write_image(tmp_path / 'a.png', board('GARDEN', 'Coffee'))
    lexicon = write(tmp_path / 'l.txt', '\ufeffWarden\r\nBicycle\r\n')
    assert texts(records(invoke(toss, 'spot', tmp_path / 'a.png', '--lexicon', lexicon))[0]) == ['Warden']


def test_locate_finds_repeats_and_exposes_a_wrong_label(tmp_path):
    write_image(tmp_path / 'in' / 'a.png', board('OPEN', 'Cafe', 'OPEN'))
    write(tmp_path / 'in' / 'a.txt', 'open\nbicycle\nCafé\n###\nopen\nभारत')
    save_image(tmp_path / 'in' / 'b.png')
    options = ['--out', tmp_path / 'out', '--review', tmp_path / 'review.jsonl', '--draw', tmp_path / 'drawn']
    result = invoke(toss, 'locate', tmp_path / 'in', *options)
    found, unlabelled = records(result)
    assert result.exit_code == 1 and 'b.txt' in unlabelled['error']
    assert [word['text'] for word in found['words']] == ['open', 'bicycle', 'Café', 'open', 'भारत']
    first, _, cafe, second, foreign = (word['point'] for word in found['words'])
    assert (cafe[1] // 100, {first[1] // 100, second[1] // 100}, foreign) == (1, {0, 2}, None)
    ranked = [json.loads(line)['text'] for line in (tmp_path / 'review.jsonl').read_text('utf-8').splitlines()]
    assert ranked[:2] == ['भारत', 'bicycle']
    (scene,) = data_list(tmp_path / 'out' / 'textspotting_train.json')
    assert [word['ignore'] for word in scene['instances']] == [False, True, False, False]
    crops = [tmp_path / 'out' / crop['img_path'] for crop in data_list(tmp_path / 'out' / 'textrecog_train.json')]
    assert [record['text'] for record in records(invoke(parseq, 'read', *crops))] == ['OPEN', 'Cafe', 'OPEN']


def test_read_prints_utf8_lines(tmp_path):
    write_image(tmp_path / 'शब्द.png', word_image('भारत'))
    result = invoke(parseq, 'read', tmp_path)
    assert result.exit_code == 0 and '"text": "भारत"'.encode() in result.stdout_bytes
    assert records(result)[0].keys() == {'image', 'text', 'score', 'script'}


def test_the_demos_examples_are_read():
    assert {'GARDEN', 'Coffee'} <= set(texts(records(invoke(toss, 'spot', SIGN))[0]))
    found = records(invoke(parseq, 'read', ROOT / 'examples' / 'words'))
    assert [record['text'] for record in found] == (ROOT / 'examples' / 'words' / 'expected.txt').read_text(
        'utf-8'
    ).split()


def test_synth_writes_a_sheet(tmp_path):
    assert invoke(parseq, 'synth', tmp_path / 'out', '--count', 30).exit_code == 0
    assert read_image(tmp_path / 'out' / 'sheet.png').shape[0] > 11 * 48


@pytest.mark.parametrize(
    ('command', 'arguments', 'message'),
    [
        (toss, ['spot', SIGN, '--model', SIGN], 'not a model file'),
        (toss, ['spot', SIGN, '--device', 'abacus'], 'not available'),
        (toss, ['spot', SIGN, '--lexicon', 'nowhere.txt'], 'nowhere.txt cannot be read'),
        (toss, ['spot', ROOT / 'configs'], 'holds no'),
        (toss, ['export', SIGN, 'm.safetensors'], 'damaged'),
        (toss, ['export', 'nowhere.pth', 'm.safetensors'], 'nowhere.pth'),
        (toss, ['convert', 'folder', 'nowhere', 'out'], 'There is no nowhere'),
        (toss, ['synth', 'out', '--fonts', 'nowhere'], 'nowhere'),
        (toss, ['transcribe', 'a.wav', '--whisper', ROOT / 'configs'], 'cannot be loaded'),
        (parseq, ['read', SIGN, '--language', 'klingon'], 'Unknown language'),
        (parseq, ['import', SIGN, 'm.safetensors'], 'not a checkpoint'),
        (parseq, ['convert', 'iiit', ROOT / 'examples', 'out'], 'Found no iiit words'),
    ],
)
def test_a_users_error_is_a_message(command, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = invoke(command, *arguments)
    assert result.exit_code == 1 and message in result.stderr and list(tmp_path.iterdir()) == []


def test_the_program_gives_its_records_its_status_and_no_other_noise(tmp_path):
    command = [Path(sys.executable).with_name('indic-parseq'), 'read', ROOT / 'examples/words/hindi.png', 'missing.png']
    done = subprocess.run(command, capture_output=True, cwd=tmp_path, encoding='utf-8')
    assert done.returncode == 1 and 'स्वागत' in done.stdout and len(done.stdout.splitlines()) == 2
    assert done.stderr == 'Error: 1 of 2 inputs failed. Their lines give the cause.\n'
