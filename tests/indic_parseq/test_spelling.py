import itertools

import pytest
import torch
from mmengine.runner import load_checkpoint

from helpers import TINY_PARSEQ, tiny_parseq, word_image
from indic_parseq import PARSeqInferencer
from indic_parseq.models import PARSeq
from indic_parseq.models.postprocessor import word_log_prob
from indic_parseq.models.search import search
from indic_parseq.models.spelling import SpellingPrior, count_runs
from ocr_common.model_file import load_model, write_model_file

TABLE = count_runs([['station', 'nation', 'stationery', 'ration'], ['भारत', 'भारती']], 1000)


def prior(table=TABLE):
    made = SpellingPrior()
    made.set_extra_state(table)
    return made


def test_the_prior_prefers_spellings_like_its_words_whatever_their_case_or_neighbours():
    odds = prior().odds
    for good, bad in (('Station', 'Statlon'), ('STATIONS', 'STATI0NS'), ('भारत', 'भारन'), ('(nation),', '(natoin),')):
        assert odds([good])[0] > 2 * odds([bad])[0]
    texts = ['nation', '', '12', 'भारत', 'a-b', 'NATION']
    assert odds(texts) == pytest.approx([odds([text])[0] for text in texts])
    assert odds(texts)[0] == pytest.approx(odds(texts)[-1])
    assert odds(['1990'])[0] == pytest.approx(odds(['7354'])[0])


def test_a_long_list_does_not_crowd_out_a_short_one():
    many = list(map(''.join, itertools.product('abcdef', repeat=4)))
    table = count_runs([many, ['भारत']], 40)
    good, bad = prior(table).odds(['भारत', 'भातर'])
    assert len(table) <= 80 and good > 2 * bad


@torch.no_grad()
def test_the_search_gives_each_word_texts_with_their_true_probabilities():
    torch.manual_seed(0)
    decoder = tiny_parseq().decoder.eval()
    for parameter in decoder.parameters():
        parameter.normal_(std=0.6)
    decoder.network.head.bias[0] -= 2  # so that some words run to the greatest length
    keys, values = decoder.network.image_attention.project(3 * torch.randn(50, 9, 32))
    found = search(decoder.network, (keys, values), torch.zeros(50, 1), decoder.class_bias)
    words = torch.tensor([each.word for each in found])
    assert set(words.tolist()) == set(range(50)) and len(found) > 100
    assert max(len(each.ids) for each in found) == 6
    ids = torch.tensor([each.ids + [0] * (7 - len(each.ids)) for each in found])
    logits = decoder.network.left_to_right((keys[words], values[words]), torch.zeros_like(words), ids)
    assert [each.log_prob for each in found] == pytest.approx(word_log_prob(logits.log_softmax(-1), ids), abs=1e-3)


def test_weights_bring_their_own_prior_and_those_without_one_have_none(tmp_path):
    model = tiny_parseq()
    without = {key: value for key, value in model.state_dict().items() if 'spelling' not in key}
    model.decoder.spelling.set_extra_state(TABLE)
    for state, table in ((model.state_dict(), TABLE.tolist()), (without, [])):
        write_model_file(tmp_path / 'm.safetensors', TINY_PARSEQ, state, 'int8')
        load_checkpoint(model, str(tmp_path / 'm.safetensors'))
        for each in (
            model,
            load_model(tmp_path / 'm.safetensors', PARSeq),
            tiny_parseq(init_from=tmp_path / 'm.safetensors'),
        ):
            assert each.decoder.spelling.table.tolist() == table


def test_the_bundled_prior_settles_doubts_and_leaves_clear_oddities_alone():
    reader = PARSeqInferencer()
    oddities = ['XQZWK', 'Staiton', 'MH47XK7312', 'भारज']
    assert [record['text'] for record in reader(list(map(word_image, oddities)))] == oddities
    words = ['Station', 'Restaurant', 'parking', 'Hospital', 'विद्यालय', 'कार्यालय', 'বিদ্যালয়', 'நிலையம்']
    tiny = [word_image(word, size) for word in words for size in (6, 7, 8, 9)]

    def right(records):
        return sum(record['text'] == words[number // 4] for number, record in enumerate(records))

    assert right(reader(tiny)) > right(PARSeqInferencer(spelling=False)(tiny))
