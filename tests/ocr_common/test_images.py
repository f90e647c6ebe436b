import numpy as np
import pytest
from PIL import Image

from helpers import save_image
from ocr_common import images
from ocr_common.errors import InputError
from ocr_common.images import read_image
from ocr_common.output import distinct_names, new_folder

GREY = np.tile(np.repeat(np.array([20, 230], np.uint8), 16), (16, 1))


@pytest.mark.parametrize(
    ('name', 'image'),
    [
        ('grey.png', Image.fromarray(GREY)),
        ('deep.png', Image.fromarray(GREY.astype(np.uint16) * 257)),
        ('cmyk.jpg', Image.fromarray(GREY).convert('CMYK')),
        ('palette.gif', Image.fromarray(GREY).convert('P')),
        ('चित्र.WEBP', Image.fromarray(GREY).convert('RGB')),
    ],
)
def test_every_kind_of_file_gives_the_same_pixels(tmp_path, name, image):
    image.save(tmp_path / name)
    assert np.abs(read_image(tmp_path / name) - GREY[..., None].astype(int)).mean() < 3


@pytest.mark.parametrize('ink', [0, 255])
def test_text_on_a_transparent_ground_stays_visible(tmp_path, ink):
    Image.fromarray(np.dstack([np.full_like(GREY, ink), (GREY > 128).astype(np.uint8) * 255])).save(tmp_path / 'a.png')
    pixels = read_image(tmp_path / 'a.png')
    assert (pixels[0, 0, 0], pixels[0, -1, 0]) == (255 - ink, ink)


def test_a_phone_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x112] = 6
    assert read_image(save_image(tmp_path / 'a.jpg', (40, 20), exif=exif)).shape == (40, 20, 3)


def test_bad_files_are_named(tmp_path, monkeypatch):
    Image.effect_noise((64, 64), 50).save(tmp_path / 'whole.jpg')
    (tmp_path / 'cut.jpg').write_bytes((tmp_path / 'whole.jpg').read_bytes()[:900])
    (tmp_path / 'empty.jpg').touch()
    for name in ('cut.jpg', 'empty.jpg', 'missing.jpg'):
        with pytest.raises(InputError, match=name):
            read_image(tmp_path / name)
    monkeypatch.setattr(images, 'MAX_PIXELS', 1000)
    with pytest.raises(InputError, match='more than 1,000 pixels'):
        read_image(tmp_path / 'whole.jpg')


def test_equal_names_get_different_outputs():
    assert len(set(distinct_names(['a/1.jpg', 'b/1.jpg', 'a/1.png'], '.out'))) == 3


def test_an_interrupted_folder_leaves_nothing_and_an_earlier_one_is_kept(tmp_path):
    with pytest.raises(KeyboardInterrupt), new_folder(tmp_path / 'out') as draft:
        (draft / 'half').touch()
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
    save_image(tmp_path / 'out' / 'earlier.png')
    with pytest.raises(InputError, match='not empty'), new_folder(tmp_path / 'out'):
        pass
    assert (tmp_path / 'out' / 'earlier.png').exists()
