import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import write
from ocr_common.errors import InputError
from ocr_common.labels import read_lexicon, read_table, read_words
from ocr_common.text import canonical

ROWS = [('a.jpg', '007'), ('sub/b.PNG', '1,000'), ('c.jpg', 'नई दिल्ली'), ('d.jpg', 'NA')]


def pairs(path):
    return [row[:2] for row in read_table(path)]


@pytest.mark.parametrize(
    'content',
    [
        'a.jpg\t007\nsub/b.PNG\t1,000\nc.jpg\tनई दिल्ली\nd.jpg\tNA',
        '\ufeffimage,text\r\na.jpg,007\r\n\r\nsub\\b.PNG,"1,000"\r\nc.jpg,नई दिल्ली\r\n,\r\nd.jpg,NA\r\n',
        'My labels\nfile;caption\na.jpg;007;\nsub/b.PNG;1,000;\nc.jpg;नई दिल्ली;\nd.jpg;NA;\n',
        'id,Label,path\n1,007,a.jpg\n2,"1,000",sub/b.PNG\n3,नई दिल्ली,c.jpg\n4,NA,d.jpg\n',
        '"a.jpg"\t"007"\n"sub/b.PNG"\t"1,000"\n"c.jpg"\t"नई दिल्ली"\n"d.jpg"\t"NA"\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert pairs(write(tmp_path / 't.csv', content)) == ROWS


def test_a_first_row_without_text_is_not_taken_for_a_title(tmp_path):
    assert pairs(write(tmp_path / 't.csv', 'a.jpg\nb.jpg,Open\n')) == [('a.jpg', ''), ('b.jpg', 'Open')]


def test_quotation_marks_in_a_plain_tsv_are_text(tmp_path):
    assert pairs(write(tmp_path / 't.tsv', 'a.jpg\t"Open\nb.jpg\t"Shut"\n')) == [
        ('a.jpg', '"Open'),
        ('b.jpg', '"Shut"'),
    ]


@given(st.lists(st.text('aक1,;|"\' ', min_size=1, max_size=6), min_size=1, max_size=4), st.sampled_from(',;\t'))
def test_what_the_csv_library_writes_is_read_back(tmp_path_factory, texts, separator):
    path, rows = (tmp_path_factory.mktemp('table') / 't.csv', [(f'{i}.jpg', text) for i, text in enumerate(texts)])
    with path.open('w', newline='', encoding='utf-8') as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert pairs(path) == [(name, canonical(text)) for name, text in rows]


@pytest.mark.parametrize(
    ('content', 'message'),
    [
        (b'a.jpg,ok\nb.jpg,1,000\n', 'line 2: more columns'),
        (b'a.jpg,ok\nb.jpg,caf\xe9\n', 'line 2: not UTF-8'),
        ('a.jpg,ok\n'.encode('utf-16-le'), 'line 1: holds a NUL'),
        (b'a.jpg,ok\nb,oops\n', 'line 2: no image name'),
        (b'a.jpg,"open\nb.jpg,x\n', 'quotation mark'),
        (b'just words\n', 'no row with an image name'),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / 't.csv').write_bytes(content)
    with pytest.raises(InputError, match=f't.csv.*{message}'):
        read_table(tmp_path / 't.csv')


def test_word_lists_and_lexicons(tmp_path):
    path = write(tmp_path / 'w.txt', '\ufeffNew York\r\n\r\ncafe\u0301\r\nNew York\r\n')
    assert read_words(path) == ['New', 'York', 'café', 'New', 'York']
    assert read_lexicon(path) == ['New York', 'café']
