import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ocr_common.alphabet import Alphabet
from toss.models import HungarianTextMatcher, SyllableAlphabet
from toss.models.aligned_loss import best_candidates, candidate_words, evidence
from toss.models.alignment import align, step_weights
from toss.models.geometry import centre_of_gravity, positive_area
from toss.models.structures import CharacterMap
from toss.models.targets import CaseFolder, Label, Words

ALPHABET, CPU = Alphabet(characters='abABकि'), torch.device('cpu')
FOLDER = CaseFolder(ALPHABET)


def words(*texts, caseless=False):
    return Words([Label(0, (text,), caseless) for text in texts], ALPHABET, CPU)


def written(*placed):
    """A map that shows each (text, row, column), with its characters three columns apart."""
    log_rate, ends = torch.full((1, 7, 12, 40), -12.0), torch.full((1, 2, 12, 40), -6.0)
    for text, row, column in placed:
        for place, character in enumerate(text):
            log_rate[0, ALPHABET.char2idx(character), row, column + 3 * place] = 0
        ends[0, 0, row, column] = ends[0, 1, row, column + 3 * len(text) - 3] = 6
    return CharacterMap(None, log_rate, ends)


@given(st.lists(st.text('abकि', min_size=1, max_size=3), min_size=1, max_size=3), st.booleans(), st.integers(0, 99))
def test_likelihood_is_the_sum_over_every_chain(texts, caseless, seed):
    torch.manual_seed(seed)
    characters, batch = (
        CharacterMap(None, torch.randn(1, 7, 2, 4), torch.randn(1, 2, 2, 4)),
        words(*texts, caseless=caseless),
    )
    rates, (first, last) = characters.log_rate[0].exp().numpy(), characters.end_logits[0].sigmoid().numpy()
    down, across = (weights.numpy() for weights in step_weights(2, 4, CPU))
    for label, found in zip(batch.labels, align(characters, batch, FOLDER, apart=False).log_likelihood):
        ids, total = ALPHABET.str2idx(label.candidates[0]), 0
        for chain in itertools.product(np.ndindex(2, 4), repeat=len(ids)):
            steps = zip(itertools.pairwise(chain), label.candidates[0][1:])
            weight = math.prod(down[a[0], b[0]] * across[int(to == 'ि'), a[1], b[1]] for (a, b), to in steps)
            for place, (number, cell) in enumerate(zip(ids, chain)):
                weight *= rates[number][cell] + (rates[number + 2][cell] if caseless and number < 3 else 0)
                weight *= first[cell] if place == 0 else 1 - first[cell]
                weight *= last[cell] if place == len(ids) - 1 else 1 - last[cell]
            total += weight
        assert float(found) == pytest.approx(math.log(total), abs=1e-3)


def test_repeated_words_and_words_within_words_find_their_own_places():
    copies = [('ab', row, 20) for row in (1, 3, 5, 7, 9)]
    alignment = align(written(('abb', 11, 2), *copies), words('abb', *['ab'] * 5), FOLDER)
    assert alignment.chains[0].tolist() == [[10, 92], [22, 92], [34, 92]]
    assert sorted(alignment.chains[1:, 0].tolist()) == [[82, 8 * row + 4] for _, row, _ in copies]
    assert alignment.placed.all() and (alignment.log_likelihood > -1).all()


@pytest.mark.parametrize(('row', 'column'), [(5, 16), (4, 20), (6, 20), (5, 23)])
def test_a_vowel_sign_may_stand_on_any_side_of_its_consonant(row, column):
    characters = written(('क', 5, 20))
    characters.end_logits[0, 1] = -6
    characters.log_rate[0, ALPHABET.char2idx('ि'), row, column], characters.end_logits[0, 1, row, column] = 0, 6
    alignment = align(characters, words('कि'), FOLDER)
    assert alignment.chains[0].tolist() == [[82, 44], [4 * column + 2, 8 * row + 4]]
    assert alignment.log_likelihood > -1


@pytest.mark.parametrize(
    ('text', 'learnt'),
    [
        ('हिन्दी', 'कक'),
        ('भारत।', 'ककक|'),
        ('கொடு', 'கககக'),
        ('க்க', 'கக'),
        ('ಸ್ತ್ರೀ', 'ಕ'),
        ('A-১২', 'A-কক'),
        ('Joe', 'Joe'),
    ],
)
def test_a_syllable_alphabet_keeps_a_words_script_and_width(text, learnt):
    alphabet = SyllableAlphabet(['lower', 'upper', 'punctuation'])
    assert alphabet.as_learnt(text) == alphabet.as_learnt(learnt) == learnt and alphabet.label_faults(text, 9) == []


def test_the_map_chooses_among_spoken_candidates():
    labels = [Label(0, ('ab', 'aab', 'abb'), True), Label(0, ('bbb', 'baa'), True)]
    scores = evidence(written(('ABB', 3, 5)), candidate_words(labels, ALPHABET, CPU), FOLDER)
    assert [label.candidates for label in best_candidates(labels, scores.tolist())] == [('abb',), ('bbb',)]


@given(st.lists(st.integers(0, 1), min_size=1, max_size=5), st.integers(1, 4), st.integers(0, 99))
def test_matcher_finds_the_cheapest_assignment(images, queries, seed):
    torch.manual_seed(seed)
    cost, images = torch.rand(len(images), queries), np.array(images)
    word, query = HungarianTextMatcher()(cost, torch.zeros_like(cost), images)
    cheapest = 0
    for image in set(images):
        own = cost[images == image].numpy()
        own = own if len(own) <= queries else own.T
        cheapest += min(
            own[range(len(own)), list(pick)].sum() for pick in itertools.permutations(range(own.shape[1]), len(own))
        )
    assert float(cost[word, query].sum()) == pytest.approx(cheapest, abs=1e-5)


def test_centre_of_gravity_weighs_only_the_positive_area():
    area = positive_area(torch.tensor([0.6, 0.36, 0.04]).log())
    assert centre_of_gravity(area, torch.tensor([[0.0, 0], [8, 16], [900, 900]])).tolist() == pytest.approx([3, 6])


def test_aligning_never_reads_a_result_back_from_another_device():
    batch = Words([Label(0, (text,)) for text in ('abb', 'ab', 'ab')], ALPHABET, torch.device('meta'))
    characters = CharacterMap(None, *(each.to('meta') for each in written(('ab', 1, 2))[1:]))
    assert align(characters, batch, FOLDER).chains.shape == (3, 3, 2)


def test_aligning_placed_words_again_changes_nothing(monkeypatch):
    def aligned():
        characters = written(('abb', 11, 2), ('ab', 1, 20), ('ab', 5, 20))
        characters.log_rate.add_(torch.rand(1, 7, 12, 40, generator=torch.Generator().manual_seed(0))).requires_grad_()
        alignment = align(characters, words('abb', 'ab', 'ab', 'ab', 'b'), FOLDER)
        return *alignment, *torch.autograd.grad(alignment.log_likelihood.sum(), characters.log_rate)

    expected = aligned()
    monkeypatch.setattr('toss.models.alignment._still_to_align', lambda numbers, homeless: numbers)
    torch.testing.assert_close(aligned(), expected)
