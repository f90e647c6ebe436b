import numpy as np
import pytest
import shapely

from helpers import board
from toss.models.ink import fitted
from toss.models.postprocessor import Word
from toss.models.voting import elect, outranked, vote


def box(left, top, right, bottom):
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def reading(text, odds, left=0, right=100):
    return vote(Word(text, 0, odds, np.array([(left + right) / 2, 10]), box(left, 0, right, 20)), 0.5)


def test_agreeing_readings_outvote_a_surer_one_but_only_where_they_overlap():
    rivals = [reading('ZAFF', 0.9), reading('zafe', 0.7), reading('Zafe', 0.8, 5, 105)]
    assert [word.text for word in elect(rivals, 0.4)] == ['Zafe']
    apart = [*rivals[:2], reading('Zafe', 0.8, 300, 400)]
    assert [word.text for word in elect(apart, 0.4)] == ['ZAFF', 'Zafe']
    assert elect([], 0.4) == []


@pytest.mark.parametrize(('odds', 'winner'), [(0.6, 'Flower,'), (0.9, 'Flowr')])
def test_a_common_word_wins_against_a_doubtful_name_but_not_a_clear_one(odds, winner):
    assert [word.text for word in elect([reading('Flower,', 0.4), reading('Flowr', odds)], 0.4)] == [winner]


def test_a_whole_word_beats_a_surer_part_of_it():
    (word,) = elect([reading('GAR', 1, 0, 50), reading('GARDEN', 0.9)], 0.4)
    assert word.text == 'GARDEN' and 0 < word.score < 1


def test_only_a_sure_word_settles_its_place_and_not_against_a_longer_one():
    def spotted(text, score, left=0, right=100):
        return Word(text, score, score, np.array([(left + right) / 2, 10]), box(left, 0, right, 20))

    doubtful, elsewhere = spotted('GARDEM', 0.4), spotted('CAFE', 0.2, 300, 400)
    assert outranked([doubtful, elsewhere, spotted('GARDEN', 0.95)], 0.4) == {0}
    assert outranked([doubtful, elsewhere, spotted('GARDEN', 0.8)], 0.4) == set()
    assert outranked([spotted('GAR', 0.95, 0, 50), spotted('GARDEN', 0.7)], 0.4) == outranked([], 0.4) == set()


@pytest.mark.parametrize('guess', [box(50, 38, 190, 60), box(25, 22, 215, 80)])
def test_an_outline_is_fitted_to_its_words_ink(guess):
    photo = board('GARDEN')
    rows, columns = np.nonzero(photo[..., 2] > 128)
    ink, snug = shapely.box(columns.min(), rows.min(), columns.max(), rows.max()), shapely.Polygon(fitted(photo, guess))
    assert ink.intersection(snug).area > 0.85 * ink.union(snug).area
    assert fitted(np.full_like(photo, 90), guess) is None
