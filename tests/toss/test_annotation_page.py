import http.client
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import speech
from helpers import board, data_list, save_image, write
from ocr_common.images import write_image
from toss.converters import convert
from toss.label_files import read_label, spoken_word, write_label
from toss.voice.session import Session

SIGNS = {'1.png': ['GARDEN', 'COFFEE'], '2.png': ['NEXT'], '3.png': ['MARKET']}
expect.set_options(timeout=120_000)


@contextmanager
def server(folder):
    command = [Path(sys.executable).with_name('toss'), 'annotate', folder, '--no-browser']
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.split()[-1] for line in process.stderr if line.startswith('Labelling at'))
        finally:
            process.kill()


@contextmanager
def page_at(address, microphone=None):
    flags = ['--use-fake-ui-for-media-stream', '--use-fake-device-for-media-stream', '--disable-quic']
    flags += [f'--use-file-for-fake-audio-capture={microphone}%noloop'] if microphone else []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which('chromium'), args=flags).new_page()
        page.goto(address)
        yield page


def shown(page):
    return page.locator('#words b')


def status(address, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request('GET', path, headers=headers)
    return connection.getresponse().status


def check_keyboard(page, folder):
    """Starts on the third photo, whose label is `market`."""
    press, type_text = page.keyboard.press, page.keyboard.type
    press('Enter')
    type_text('Market\n')
    expect(shown(page)).to_have_text(['Market'])
    press('t')
    type_text('<img/src=x> =1+1\n')
    expect(shown(page)).to_have_text(['Market', '<img/src=x>', '=1+1'])
    for key in ('Escape', 'ArrowUp', 'Delete'):
        press(key)
    expect(shown(page)).to_have_text(['Market', '=1+1'])
    assert read_label(folder / '3.png') == [{'text': text, 'ignore': False} for text in ('Market', '=1+1')]

    write_label(folder / '2.png', [spoken_word('necks', ['next'])])
    press('ArrowLeft')
    expect(shown(page)).to_have_text(['necks'])
    press('1')
    expect(shown(page)).to_have_text(['next'])
    press('Delete')
    expect(shown(page)).to_have_text([])
    expect(page.locator('#draft')).to_have_text('NEXT')
    press('a')
    expect(shown(page)).to_have_text(['NEXT'])


def check_guards(address):
    own = urlsplit(address).path
    assert address.startswith('http://127.0.0.1:') and status(address, own + 'photos/0') == 200
    assert status(address, own + 'photos/0', Host='rebound.example:80') == 403
    assert status(address, own + 'socket', Origin='http://other.example') == 403
    assert {status(address, path) for path in ('/', '/photos/0', own + 'photos/3', own + '..%2Fserver.py')} == {404}


def test_three_photos_by_voice_alone_then_a_kill_a_restart_and_the_keyboard(tmp_path):
    folder = tmp_path / 'photos'
    for name, words in SIGNS.items():
        write_image(folder / name, board(*words))
    (folder / 'elsewhere.png').symlink_to(save_image(tmp_path / 'private.png'))
    script = ['garden', 'coffee', 'window', 'computer undo', 'computer next', 'next', 'computer back']
    script += ['computer next', 'computer next', 'market']
    speech.save(tmp_path / 'voice.wav', speech.with_pauses([speech.say(phrase) for phrase in script]))

    with server(folder) as address, page_at(address, tmp_path / 'voice.wav') as page:
        expect(page.locator('#draft')).to_contain_text('GARDEN')
        page.click('#listen')
        expect(shown(page)).to_have_text(['market'])
        expect(page.locator('#counts')).to_contain_text('3 labelled · ')

    convert(
        'folder', shutil.copytree(folder, tmp_path / 'copy', ignore=lambda *_: ['elsewhere.png']), tmp_path / 'out', 0
    )
    labels = [
        [word['text'].upper() for word in photo['instances']] for photo in data_list(tmp_path / 'out' / 'train.json')
    ]
    assert labels == list(SIGNS.values())
    with server(folder) as address, page_at(address) as page:
        expect(page.locator('#name')).to_contain_text('3 / 3')
        expect(page.locator('#counts')).to_contain_text('3 labelled')
        expect(shown(page)).to_have_text(['market'])
        check_keyboard(page, folder)
        check_guards(address)


def test_passing_a_photo_by_does_not_label_it(tmp_path):
    photos = [save_image(tmp_path / f'{name}.png') for name in 'abc']
    write(tmp_path / 'c.txt', 'Kept')
    session = Session(tmp_path)
    for command in ('next', 'empty', 'next', 'empty', 'next'):
        session.command(command)
    assert [read_label(photo) for photo in photos] == [None, [], [{'text': 'Kept', 'ignore': False}]]
    session.command('undo')
    assert session.index == 1 and read_label(photos[1]) is None
    with pytest.raises(ValueError, match='no longer in the list'):
        session.edit(0, 'gone', 'new')
