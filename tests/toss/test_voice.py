import numpy as np
import pytest

import speech
from helpers import board, data_list, invoke, records, write
from ocr_cli.toss_command import main
from ocr_common.errors import InputError
from ocr_common.images import write_image
from ocr_common.threads import torch_threads
from toss import TOSSLocator
from toss.voice import audio
from toss.voice.audio import PauseSplitter, decode
from toss.voice.session import COMMANDS
from toss.voice.styles import ranked, spelled_words, whole_words
from toss.voice.transcriber import Transcriber


def record(path, *phrases):
    speech.save(path, speech.with_pauses([speech.say(phrase) for phrase in phrases]))
    return path


def split(samples):
    splitter = PauseSplitter()
    return splitter.feed(samples) + splitter.flush()


def texts(words):
    return [word.text for word in words]


@pytest.mark.parametrize('suffix', ['.wav', '.flac', '.mp3', '.m4a', '.ogg', '.webm'])
def test_every_container_is_split_at_its_pauses(tmp_path, suffix):
    samples = np.concatenate(list(decode(record(tmp_path / f'a{suffix}', 'garden', 'coffee'))))
    assert [0.4 < len(utterance) / audio.RATE < 1.6 for utterance in split(samples)] == [True, True]


def test_speech_without_a_pause_is_cut_to_fit_whisper_and_none_is_lost():
    samples = np.tile(speech.say('the garden is open'), 30)
    lengths = [len(utterance) for utterance in split(samples)]
    assert len(samples) > 30 * audio.RATE > max(lengths) and sum(lengths) > len(samples) - audio.RATE / 2


def test_transcribe_reports_bad_files_and_hears_nothing_in_noise(tmp_path):
    speech.save(tmp_path / 'silence.wav', np.zeros(3 * speech.RATE))
    speech.save(tmp_path / 'noise.wav', np.random.default_rng(0).normal(0, 0.1, 5 * speech.RATE))
    write(tmp_path / 'list.mp3', "ffconcat version 1.0\nfile 'words.m4a'\n")
    record(tmp_path / 'words.m4a', 'garden', 'four')
    result = invoke(main, 'transcribe', tmp_path, '--style', 'words')
    playlist, noise, silence, spoken = records(result)
    assert result.exit_code == 1 and 'not a recording' in playlist['error']
    assert noise['words'] == silence['words'] == []
    garden, four = spoken['words']
    assert garden['text'] == 'garden' and {'4', 'four', 'for'} <= {four['text'], *four['alternatives']}


def test_a_recording_past_the_limit_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, 'MAX_SECONDS', 1)
    with pytest.raises(InputError, match='longer than'):
        next(decode(record(tmp_path / 'a.flac', 'garden')))


@pytest.mark.parametrize('style', ['letters', 'nato'])
def test_spelling_with_a_separator_and_commands(tmp_path, style):
    transcriber = Transcriber(style, commands=COMMANDS)
    joined = f'{speech.as_spoken("fox", style)}, space, {speech.as_spoken("k9", style)}'
    assert texts(transcriber(record(tmp_path / 'a.wav', speech.as_spoken('next', style), joined))) == [
        'next',
        'fox',
        'k9',
    ]
    assert [transcriber.hear(speech.say(f'computer {command}')) for command in COMMANDS] == list(COMMANDS)


def test_guesses_become_words_and_alternatives():
    (word,) = whole_words([' Sail.', ' Sell'], None, 0.8)
    assert word.text == 'sale' and {'sail', 'sell', 'cell'} <= set(word.alternatives)
    assert texts(whole_words([' Mail box', ' Male box'], None, 1)) == ['mailbox']
    assert texts(whole_words([' Fresh fish daily.', ' Fresh fish, Daley'], None, 2.5)) == ['fresh', 'fish', 'daily']
    assert texts(whole_words([' Mail box, break, open.'], 'break', 2)) == ['mailbox', 'open']
    assert whole_words([' Twenty one'], None, 1) == [('21', ['twentyone'])]
    assert texts(whole_words([' Two.'], None, 1)) == ['to']
    assert whole_words([' ...'], None, 1) == []
    assert texts(spelled_words(' A-B, C1 dash two space X.', 'letters', 'space')) == ['abc1-2', 'x']


def test_photos_with_recordings_convert_and_locate(tmp_path):
    for name in ('sale', 'mute'):
        write_image(tmp_path / 'in' / f'{name}.png', board('SAIL'))
    record(tmp_path / 'in' / 'sale.ogg', 'sail')
    speech.save(tmp_path / 'in' / 'mute.wav', np.zeros(speech.RATE))
    result = invoke(main, 'convert', 'folder', tmp_path / 'in', tmp_path / 'out')
    assert result.exit_code == 1 and 'No words were heard' in result.stderr
    ((word,),) = (photo['instances'] for photo in data_list(tmp_path / 'out' / 'train.json'))
    assert word['caseless'] and word['text'] == 'sale' and 'sail' in word['alternatives']
    assert records(invoke(main, 'locate', tmp_path / 'in' / 'sale.png'))[0]['words'][0]['text'] == 'sail'


@pytest.mark.slow
def test_a_five_minute_recording_loses_no_word(tmp_path):
    words = ['garden', 'coffee', 'market', 'station', 'window', 'river', 'seven'] * 9
    speech.save(tmp_path / 'long.mp3', speech.with_pauses([speech.say(word) for word in words], pause=4.2))
    assert sum(map(len, decode(tmp_path / 'long.mp3'))) > 300 * audio.RATE
    heard = Transcriber()(tmp_path / 'long.mp3')
    assert len(heard) == len(words)
    # Whisper may mishear a word, but one lost or added would put the rest out of step.
    assert np.mean([word in (each.text, *each.alternatives) for word, each in zip(words, heard)]) > 0.8


def test_guesses_are_ranked_as_words_on_a_sign():
    assert ranked({' Itery.': -1, ' Eatery.': -2})[0] == ' Eatery.'
    assert ranked({' Yeah.': -1, ' Gap.': -2})[0] == ' Gap.'
    assert ranked({' Zorvan.': -0.1, ' Service.': -9})[0] == ' Zorvan.'
    assert ranked({' Bark.': -1, ' Park.': -1.3, ' park': -1.3})[0] == ' Park.'
    assert ranked({' Mail, break, open.': -1, ' Open.': -2})[0] == ' Mail, break, open.'


def test_photos_located_side_by_side_keep_their_own_recordings(tmp_path):
    signs = {'a': ['garden', 'coffee'], 'b': ['street', 'hotel']}
    for name, words in signs.items():
        write_image(tmp_path / f'{name}.png', board(*map(str.upper, words)))
        record(tmp_path / f'{name}.wav', *words)
    with torch_threads(2):
        located = TOSSLocator(device='cpu')(tmp_path)
    assert [[word['text'].lower() for word in photo['words']] for photo in located] == list(signs.values())
