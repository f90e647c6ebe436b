import json
import os
import pickle
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections import Counter

import pytest
from mmocr.registry import DATASETS
from PIL import Image

from helpers import ROOT, data_list, run, save_image, write
from indic_parseq.converters import convert
from indic_parseq.datasets import WordDataset
from ocr_common.errors import InputError
from ocr_common.text import canonical
from ocr_common.word_sets import archives

TEXT, QUAD = 'नई दिल्ली, "१"', '1,2,31,2,31,12,1,12'
VOC = f'<annotation><object><name>{TEXT}</name><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>31</xmax><ymax>12</ymax></bndbox></object></annotation>'
BSTD_SCENE = {'1': {'image_name': 'A/image_1.jpg', 'split': 'test', 'annotations': {'polygon_0': {'coordinates': [[1, 2], [31, 2], [31, 12]], 'text': TEXT, 'script_language': 'Hindi'}}}}  # fmt: skip


def words(folder):
    return [
        (path.stem, word['instances'][0]['text'], word['language'])
        for path in sorted(folder.glob('*.json'))
        for word in data_list(path)
    ]


def iiit(root, language='hindi', splits=('train', 'val', 'test')):
    for split in splits:
        save_image(root / language / split / 'images' / 'x_1.png')
        write(root / language / split / f'{split}_images.txt', f'{split}/images/x_1.png\n')
        write(root / language / split / f'{split}_labels.txt', f'{TEXT} \n')
    return root


@pytest.mark.parametrize(
    ('name', 'image', 'labels', 'content', 'split', 'size'),
    [
        ('iiit', 'hindi/test/images/x.png', 'hindi/test/gt.xml', f'<data><word image="images/x.png"><text>{TEXT}</text></word></data>', 'test', (40, 20)),
        ('indicstr12', 'hindi/cropped_images/1_0.jpeg', 'hindi/cropped_images/word_image_gt.txt', f'1_0.jpeg\t{TEXT}', 'train', (40, 20)),
        ('indicstr12', 'verified_twice/hindi/1.jpeg', 'verified_twice/hindi/1_gt.txt', '\t'.join(['0', *QUAD.split(','), TEXT]), 'train', (31, 11)),
        ('indicstr12', 'hindi/images/0.jpg', 'hindi/val_gt.txt', f'0.jpg\t{TEXT}', 'val', (40, 20)),
        ('ilst', 'cropped/Devanagari/1_1.jpg', 'cropped/Devanagari/WordImagesList.txt', f'1_1.jpg {TEXT}', 'train', (40, 20)),
        ('ilst', 'Devanagari/1.jpg', 'Devanagari/1.xml', VOC, 'train', (31, 11)),
        ('mlt17', 'validation/word_1.png', 'validation/gt.txt', f'\ufeffword_1.png,Hindi,{TEXT}\r\n', 'val', (40, 20)),
        ('mlt19', 'ImagesPart1/tr_img_1.gif', 'train_gt/tr_img_1.txt', f'{QUAD},Hindi,{TEXT}\n{QUAD},None,###', 'train', (31, 11)),
        ('bstd', 'Recognition/test/hindi/a_1.jpg', 'Recognition/test_recognition_data.json', json.dumps({'a': {'path': 'Recognition/test/hindi/a_1.jpg', 'language': 'hindi', 'text': TEXT}}), 'test', (40, 20)),
        ('bstd', 'Detection/A/image_1.jpg', 'Detection/BSTD.json', json.dumps(BSTD_SCENE), 'test', (31, 11)),
        ('folder', 'a.png', 'labels.tsv', f'image\ttext\tlanguage\tsplit\na.png\t{TEXT}\tHindi\tvalidation', 'val', (40, 20)),
    ],
)  # fmt: skip
def test_data_sets_in_their_own_layouts(tmp_path, name, image, labels, content, split, size):
    save_image(tmp_path / 's' / image)
    write(tmp_path / 's' / labels, content)
    write(tmp_path / 's' / '__MACOSX' / labels, '\0')
    assert convert(name, tmp_path / 's', tmp_path / 'out').failures == []
    assert words(tmp_path / 'out') == [(split, TEXT, 'hindi')]
    assert Image.open(tmp_path / 'out' / data_list(tmp_path / 'out' / f'{split}.json')[0]['img_path']).size == size


def test_nested_archives_to_lmdb_that_stock_mmocr_reads(tmp_path):
    source = iiit(tmp_path / 's', 'oriya') / 'oriya'
    with tarfile.open(tmp_path / 'oriya.tar.gz', 'w:gz') as outer:
        for split in ('train', 'val', 'test'):
            outer.add(shutil.make_archive(tmp_path / split, 'zip', source, split), f'oriya/{split}.zip')
    report = convert('iiit', tmp_path / 'oriya.tar.gz', tmp_path / 'out', use_lmdb=True)
    assert report.summary[-2].split()[:5] == ['odia', '1', '1', '1', '3']
    assert {path.name for path in (tmp_path / 'out').iterdir()} == {
        'train.lmdb',
        'val.lmdb',
        'test.lmdb',
        'statistics.png',
    }
    stock = DATASETS.build({'type': 'RecogLMDBDataset', 'ann_file': str(tmp_path / 'out' / 'test.lmdb')})[0]
    assert stock['instances'] == [{'text': TEXT}] and stock['img'].shape == (20, 40, 3)
    once, twice = (WordDataset('train', str(tmp_path / 'out'), 'Oriya') for _ in range(2))
    assert once[0]['language'] == pickle.loads(pickle.dumps(twice))[0]['language'] == 'odia'
    with pytest.raises(InputError, match='no words in tamil'):
        WordDataset('train', str(tmp_path / 'out'), 'tamil')


def test_an_archive_stays_in_its_folder_and_its_limit(tmp_path, monkeypatch):
    for name, member in (('escaping', '../../../outside.txt'), ('large', 'a.txt')):
        with zipfile.ZipFile(tmp_path / f'{name}.zip', 'w') as archive:
            archive.writestr(member, 'x' * 100)
    with pytest.raises(InputError, match='outside its folder'):
        convert('iiit', tmp_path / 'escaping.zip', tmp_path / 'out')
    monkeypatch.setattr(archives, 'MAX_UNPACKED_BYTES', 99)
    with pytest.raises(InputError, match='unpacks to more'):
        convert('iiit', tmp_path / 'large.zip', tmp_path / 'out')
    assert {path.name for path in tmp_path.iterdir()} == {'escaping.zip', 'large.zip'}


def test_a_seeded_split_keeps_each_photo_together(tmp_path):
    names = [f'{photo}_{crop}.png' for photo in range(20) for crop in range(2)]
    write(
        tmp_path / 's' / 'labels.csv',
        ''.join(f'{save_image(tmp_path / "s" / n).name},{n.split("_")[0]}\n' for n in names),
    )
    splits = []
    for out, seed in (('a', 0), ('b', 0), ('c', 1)):
        convert('folder', tmp_path / 's', tmp_path / out, seed=seed)
        splits.append({(split, photo) for split, photo, _ in words(tmp_path / out)})
    assert Counter(split for split, _ in splits[0]) == {'train': 14, 'val': 2, 'test': 4}
    assert splits[0] == splits[1] != splits[2]


def test_no_word_is_lost_silently(tmp_path):
    for name in ('good', 'blank', 'broken'):
        save_image(tmp_path / 's' / f'{name}.png')
    write(tmp_path / 's' / 'broken.png', 'junk')
    write(tmp_path / 's' / 'test.csv', 'good.png,क\nblank.png,\nbroken.png,ख\nmissing.png,ग\n')
    failures = ' '.join(convert('folder', tmp_path / 's', tmp_path / 'out').failures)
    assert words(tmp_path / 'out') == [('test', 'क', None)]
    assert all(name in failures for name in ('blank.png', 'broken.png', 'missing.png'))
    write(iiit(tmp_path / 'short') / 'hindi' / 'val' / 'val_labels.txt', 'क\nख\n')
    with pytest.raises(InputError, match='1 lines, but its labels file has 2'):
        convert('iiit', tmp_path / 'short', tmp_path / 'other')


def test_mmocrs_prepare_dataset_script(tmp_path):
    root = iiit(tmp_path / 'data' / 'iiit_indicstr_word')
    script = ROOT / 'tools' / 'prepare_dataset.py'
    options = ['--task', 'textrecog', '--dataset-zoo-path', ROOT / 'dataset_zoo', '--nproc', '1']
    run('python', script, 'iiit_indicstr_word', *options, cwd=tmp_path)
    assert data_list(root / 'textrecog_val.json') == [
        {'instances': [{'text': TEXT}], 'img_path': 'hindi/val/images/x_1.png'}
    ]


def test_the_real_iiit_lists_convert_whole(reference_data, tmp_path):
    source, labels = tmp_path / 's' / 'bengali', []
    for split in ('test', 'val'):
        (source / split / 'images').mkdir(parents=True)
        for path in (reference_data / 'iiit_indicstr_word_lists' / 'bengali' / split).iterdir():
            shutil.copyfile(path, source / split / path.name)
        stand_in = save_image(tmp_path / f'{split}.png')
        for name in set((source / split / f'{split}_images.txt').read_text().splitlines()):
            os.link(stand_in, source / name)
        labels += (source / split / f'{split}_labels.txt').read_text('utf-8').splitlines()
    assert convert('iiit', tmp_path / 's', tmp_path / 'out').failures == []
    assert len(labels) == 7500 and [text for _, text, _ in words(tmp_path / 'out')] == list(map(canonical, labels))


def test_many_crops_keep_their_order_and_their_faults_across_processes_without_loading_torch(tmp_path):
    for number in range(1100):
        save_image(tmp_path / 'in' / f'{number}.jpg', (8 + number % 50, 8))
    cut = tmp_path / 'in' / '700.jpg'
    cut.write_bytes(cut.read_bytes()[:-6])
    write(tmp_path / 'in' / 'test.tsv', ''.join(f'{number}.jpg\tw{number}\n' for number in range(1100)))
    script = 'import sys; from ocr_cli.parseq_command import main\ntry: main()\nfinally: print("torch" in sys.modules)'
    line = [sys.executable, '-c', script, 'convert', 'folder', tmp_path / 'in', tmp_path / 'out']
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 1 and '700.jpg is damaged' in done.stderr and done.stdout.endswith('False\n')
    words = data_list(tmp_path / 'out' / 'test.json')
    assert [word['instances'][0]['text'] for word in words] == [f'w{n}' for n in range(1100) if n != 700]
    for word in words:
        source = tmp_path / 'in' / f'{word["instances"][0]["text"][1:]}.jpg'
        assert (tmp_path / 'out' / word['img_path']).read_bytes() == source.read_bytes()
