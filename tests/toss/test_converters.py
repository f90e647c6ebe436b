import json

import pytest
from mmocr.registry import DATASETS

from helpers import config, data_list, save_image, write
from ocr_common.errors import InputError
from toss.converters import convert

QUAD, CURVE = '1,2,30,2,30,12,1,12', ','.join(map(str, range(28)))
OFFICIAL = (
    "x: [[1 30 30\n  1]], y: [[ 2  2 12 12]], ornt: [u'h'], transcriptions: [u'Joe, \"1\"']\n"
    "x: [[1 2 3]], y: [[4 5 6]], ornt: [u'#'], transcriptions: [u'#']\n"
)
XML = f'<Annotations><image><box><label>Joe, "1"</label><segs>{CURVE}</segs></box><box><label>###</label><segs>{CURVE}</segs></box></image></Annotations>'


def texts(path):
    return {photo['img_path']: [word['text'] for word in photo['instances']] for photo in data_list(path)}


@pytest.mark.parametrize(
    ('name', 'image', 'labels', 'content', 'split'),
    [
        ('icdar2013', 'Challenge2_Training_Task12_Images/100.jpg', 'Challenge2_Training_Task1_GT/gt_100.txt', '1 2 30 12 "Joe, \\"1\\""\n1 2 3 4 "###"', 'train'),
        ('icdar2013', 'Challenge2_Test_Task12_Images/img_1.jpg', 'Challenge2_Test_Task1_GT/gt_img_1.txt', '1, 2, 30, 12, "Joe, "1""\n1, 2, 3, 4, "###"', 'test'),
        ('icdar2015', 'ch4_test_images/img_1.jpg', 'Challenge4_Test_Task4_GT/gt_img_1.txt', f'\ufeff{QUAD},Joe, "1"\r\n{QUAD},###\r\n', 'test'),
        ('totaltext', 'Images/Train/img11.JPG', 'txt_format/Train/poly_gt_img11.txt', OFFICIAL, 'train'),
        ('totaltext', 'test/images/img1.jpg', 'test/gts/gt_img1.txt', f'{QUAD},Joe, "1"\n5,6,###', 'test'),
        ('ctw1500', 'train_images/0001.jpg', 'ctw1500_train_labels/0001.xml', XML, 'train'),
        ('ctw1500', 'test_images/1001.jpg', 'gt_ctw1500_test/0001001.txt', f'{CURVE},####Joe, "1"\n{CURVE},#######', 'test'),
        ('mlt19', 'ImagesPart1/tr_img_00001.png', 'train_gt_t13/tr_img_00001.txt', f'{QUAD},Latin,Joe, "1"\n{QUAD},None,###', 'train'),
        ('mlt17', 'ch8_validation_images/img_1.jpg', 'ch8_validation_localization_transcription_gt_v2/gt_img_1.txt', f'{QUAD},Latin,Joe, "1"\n{QUAD},None,###', 'val'),
        ('indicstr12', 'verified_twice/hindi/1.jpeg', 'verified_twice/hindi/1_gt.txt', '0\t1\t2\t30\t2\t30\t12\t1\t12\tJoe, "1"\n1\t1\t2\t30\t2\t30\t12\t1\t12\t', 'train'),
    ],
)  # fmt: skip
def test_benchmarks_in_their_own_layouts(tmp_path, name, image, labels, content, split):
    save_image(tmp_path / 'source' / image)
    write(tmp_path / 'source' / labels, content)
    assert convert(name, tmp_path / 'source', tmp_path / 'out').failures == []
    stock = {'type': 'OCRDataset', 'data_root': str(tmp_path / 'out'), 'ann_file': f'{split}.json'}
    truth = DATASETS.build(stock | {'pipeline': config('_base_/toss_evaluation').test_pipeline})[0][
        'data_samples'
    ].gt_instances
    assert truth.texts == ['Joe, "1"', '###'] and truth.ignored.tolist() == [False, True]
    assert truth.polygons[0][:4].tolist() == ([0, 1, 2, 3] if name == 'ctw1500' else [1, 2, 30, 2])


def test_bstd_scenes(tmp_path):
    def scene(name, split, *labels):
        save_image(tmp_path / 'Detection' / name)
        corners = [[1, 2], [30, 2], [30, 12], [1, 12]]
        words = {
            f'polygon_{i}': {'coordinates': corners, 'text': t, 'script_language': 'hindi'}
            for i, t in enumerate(labels)
        }
        return {'annotations': words, 'image_name': name, 'split': split}

    scenes = {'A_1': scene('A/image_1.jpg', 'train', '\u095b', ''), 'B_1': scene('B/image_1.jpg', 'test', 'भारत')}
    write(tmp_path / 'Detection' / 'BSTD_release_v1.json', json.dumps(scenes))
    assert convert('bstd', tmp_path / 'Detection', tmp_path / 'out').failures == []
    assert texts(tmp_path / 'out' / 'train.json') == {'images/A/image_1.jpg': ['ज\u093c', '###']}
    assert texts(tmp_path / 'out' / 'test.json') == {'images/B/image_1.jpg': ['भारत']}


def test_numbers_with_commas_stay_text(tmp_path):
    save_image(tmp_path / 's' / 'img1.jpg')
    write(tmp_path / 's' / 'gt_img1.txt', f'{QUAD},1,000\n{QUAD},1,000,000\n{QUAD},007')
    convert('totaltext', tmp_path / 's', tmp_path / 'out')
    assert texts(tmp_path / 'out' / 'train.json') == {'images/img1.jpg': ['1,000', '1,000,000', '007']}


def test_abcnet_json_in_two_parts(tmp_path):
    curve = [0, 0, 10, 0, 20, 0, 30, 0, 30, 9, 20, 9, 10, 9, 0, 9]
    for part, codes in (('syntext1', [40, 73, 1]), ('syntext2', [40, 95])):
        save_image(tmp_path / 's' / part / 'images' / '0.jpg')
        annotations = [{'image_id': 0, 'bezier_pts': curve, 'rec': [*codes, 96, 96]}]
        write(
            tmp_path / 's' / part / 'train.json',
            json.dumps({'images': [{'id': 0, 'file_name': '0.jpg'}], 'annotations': annotations}),
        )
    convert('abcnet', tmp_path / 's', tmp_path / 'out')
    assert list(texts(tmp_path / 'out' / 'train.json').values()) == [['Hi!'], ['###']]
    assert data_list(tmp_path / 'out' / 'train.json')[0]['instances'][0]['bbox'] == [0, 0, 30, 9]


def test_coco_text(tmp_path):
    words = {'1': ('STOP', 'legible'), '2': ('', 'illegible'), '3': ('', 'illegible'), '4': ('Go', 'legible')}
    content = {
        'imgs': {
            str(i): {'id': i, 'set': split, 'file_name': f'{i}.jpg'}
            for i, split in enumerate(['train', 'train', 'val'])
        },
        'imgToAnns': {'0': [1, 2], '1': [3], '2': [4]},
        'anns': {
            key: {
                'id': int(key),
                'image_id': max(0, int(key) - 2),
                'utf8_string': text,
                'legibility': how,
                'mask': [1, 2, 9, 2, 9, 8, 1, 8],
            }
            for key, (text, how) in words.items()
        },
    }
    write(tmp_path / 's' / 'cocotext.v2.json', json.dumps(content))
    for number in range(3):
        save_image(tmp_path / 's' / 'train2014' / f'{number}.jpg')
    convert('cocotext', tmp_path / 's', tmp_path / 'out')
    assert texts(tmp_path / 'out' / 'train.json') == {'images/0.jpg': ['STOP', '###']}
    assert texts(tmp_path / 'out' / 'val.json') == {'images/2.jpg': ['Go']}


def test_a_folder_reports_what_it_leaves_out(tmp_path):
    for name, label in {'a/1': 'Open\nNew York', 'b/1': '', 'broken': 'x', 'unlabelled': None}.items():
        save_image(tmp_path / 's' / f'{name}.jpg')
        if label is not None:
            write(tmp_path / 's' / f'{name}.txt', label)
    write(tmp_path / 's' / 'broken.jpg', 'not a photo')
    report = convert('folder', tmp_path / 's', tmp_path / 'out', val_share=0)
    assert texts(tmp_path / 'out' / 'train.json') == {'images/a/1.jpg': ['Open', 'New', 'York'], 'images/b/1.jpg': []}
    assert len(report.failures) == 2 and 'unlabelled.txt' in report.failures[0] and 'broken.jpg' in report.failures[1]


def test_a_table_with_paths_from_another_machine(tmp_path):
    for name in ('shop/a.jpg', 'street/a.jpg', 'B.JPG'):
        save_image(tmp_path / 's' / name)
    rows = 'photo,words\nC:\\pics\\shop\\a.jpg,Open late\nb.jpg,007\nb.jpg,NA\na.jpg,which\nshop/B.JPG,gone\n'
    write(tmp_path / 's' / 'labels.csv', rows)
    report = convert('folder', tmp_path / 's', tmp_path / 'out', val_share=0)
    assert texts(tmp_path / 'out' / 'train.json') == {
        'images/shop/a.jpg': ['Open', 'late'],
        'images/B.JPG': ['007', 'NA'],
    }
    assert 'line 5: a.jpg could be' in report.failures[0] and 'line 6: There is no image' in report.failures[1]


def test_the_wrong_format_writes_nothing(tmp_path):
    save_image(tmp_path / 's' / 'img_1.jpg')
    write(tmp_path / 's' / 'gt_img_1.txt', 'only words')
    with pytest.raises(InputError, match='gt_img_1.txt, line 1'):
        convert('icdar2015', tmp_path / 's', tmp_path / 'out')
    assert [path.name for path in tmp_path.iterdir()] == ['s']
