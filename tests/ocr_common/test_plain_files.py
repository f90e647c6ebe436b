import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from helpers import data_list, word_image, write
from ocr_common.images import read_image
from ocr_common.word_sets import statistics
from ocr_common.word_sets.convert import convert
from ocr_common.word_sets.plain_files import size_if_sound

WORD = Image.fromarray(word_image('Tea', 16))
TURNED = Image.Exif()
TURNED[0x112] = 6


def saved(kind, mode='RGB', **options):
    content = io.BytesIO()
    WORD.convert(mode).save(content, kind, **options)
    return content.getvalue()


@pytest.mark.parametrize('kind', ['JPEG', 'PNG'])
def test_only_whole_upright_opaque_files_are_sound(kind):
    assert size_if_sound(saved(kind)) == size_if_sound(saved(kind, 'L')) == WORD.size
    unusual = saved(kind, 'CMYK' if kind == 'JPEG' else 'RGBA')
    for content in (saved(kind)[:-30], saved(kind, exif=TURNED), unusual, saved('BMP'), b''):
        assert size_if_sound(content) is None


@settings(max_examples=2000)
@given(st.sampled_from([saved('JPEG'), saved('PNG')]), st.data())
def test_a_damaged_file_that_passes_as_sound_can_be_read(content, data):
    place = data.draw(st.integers(0, len(content)))
    damage = data.draw(st.binary(max_size=3) | st.just(b'\xff'))
    content = content[:place] + damage + content[place + data.draw(st.integers(0, 3)) :]
    if size := size_if_sound(content):
        assert read_image(content, 'word').shape[1::-1] == size


def test_crops_whose_contrast_is_not_measured_convert_alike(tmp_path, monkeypatch):
    kinds = [
        saved('JPEG'),
        saved('JPEG', exif=TURNED),
        saved('JPEG')[:-30],
        saved('PNG'),
        saved('JPEG', progressive=True),
    ]
    table = write(tmp_path / 'in' / 'test.tsv', ''.join(f'{n}.jpg\tw{n}\n' for n in range(10)))
    for number in range(10):
        table.with_name(f'{number}.jpg').write_bytes(kinds[number % 5])
    every = convert('folder', table, tmp_path / 'every')
    monkeypatch.setattr(statistics, '_MOST_MEASURED', 1)
    sampled = convert('folder', table, tmp_path / 'sampled')
    assert len(every.failures) == 2 and sampled.failures == every.failures
    for word in data_list(tmp_path / 'every' / 'test.json'):
        assert len({(tmp_path / name / word['img_path']).read_bytes() for name in ('every', 'sampled')}) == 1
    assert np.isclose(*(float(report.summary[-1].split()[-1]) for report in (every, sampled)), atol=2)
