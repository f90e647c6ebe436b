import json

import numpy as np
import pytest
import torch
from mmengine.runner import load_checkpoint
from mmocr.registry import MODELS

from helpers import TINY_PARSEQ, losses, tiny_parseq, word_image, write
from indic_parseq import PARSeqInferencer
from indic_parseq.datasets import PackWordInputs
from indic_parseq.models import FoldedAlphabet, PARSeq
from indic_parseq.models.alphabet import script_number, spell
from indic_parseq.models.foreign import import_checkpoint
from indic_parseq.models.permutations import sample_orders
from ocr_common.errors import InputError
from ocr_common.images import read_image
from ocr_common.model_file import load_model

WORDS = {
    'Devanagari': 'भारत',
    'Bengali': 'বাজার',
    'Gurmukhi': 'ਪੰਜਾਬ',
    'Gujarati': 'ગુજરાત',
    'Oriya': 'ଓଡିଶା',
    'Tamil': 'சென்னை',
    'Telugu': 'తెలుగు',
    'Kannada': 'ಕನ್ನಡ',
    'Malayalam': 'കേരളം',
    'Latin': 'Market',
    'Common': '2048',
}


@pytest.fixture(scope='module')
def reader():
    return PARSeqInferencer()


@pytest.fixture(scope='module')
def reference(reference_data, tmp_path_factory):
    folder, out = reference_data / 'parseq_check', tmp_path_factory.mktemp('imported') / 'tiny.safetensors'
    import_checkpoint(folder / 'tiny.ckpt', out)
    model = load_model(out, PARSeq).requires_grad_(False)
    model.precision = 'float32'
    crops = [torch.from_numpy(read_image(path)).permute(2, 0, 1) for path in sorted((folder / 'images').iterdir())]
    return (model, crops, json.loads((folder / 'expected.json').read_text('utf-8')), np.load(folder / 'logits.npz'))


@pytest.mark.parametrize('mode', ['autoregressive', 'autoregressive_refined', 'parallel', 'parallel_refined'])
def test_an_imported_checkpoint_reads_as_the_reference_does(reference, mode):
    model, crops, expected, logits = reference
    model.decoder.autoregressive, model.decoder.refinements = 'auto' in mode, int('refined' in mode)
    readings = [sample.pred_text for sample in model.test_step({'inputs': crops})]
    assert [reading.item for reading in readings] == expected['decoded'][mode]['texts']
    assert [reading.score[0] for reading in readings] == pytest.approx(
        expected['decoded'][mode]['confidences'], abs=1e-4
    )
    for ours, theirs in zip(
        model(model.data_preprocessor({'inputs': crops}, True)['inputs']).numpy(), logits[f'logits_{mode}']
    ):
        length = [*theirs.argmax(1), 0].index(0) + 1
        assert np.abs(ours[:length] - theirs[:length]).max() < 1e-4


def test_an_imported_checkpoint_has_the_references_loss(reference):
    model, crops, expected, _ = reference
    model.decoder.module_loss = MODELS.build({'type': 'PermutationModuleLoss'})
    tokens = model.encoder(model.data_preprocessor({'inputs': crops}, True)['inputs'])
    orders = torch.tensor(expected['permutations']).argsort(1)[:, 1:]
    assert float(model.decoder.text_loss(tokens, expected['labels'], orders)['loss_ce']) == pytest.approx(
        expected['loss'], abs=1e-5
    )


def test_orders_are_mirrored_and_one_pass_equals_six():
    orders = sample_orders(6, 5, torch.device('cpu'))
    sequences = orders.argsort(1).tolist()
    assert sequences[:2] == [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0]]
    assert all(sequences[k + 1] == [*sequences[k][3::-1], 4] for k in (2, 4))
    decoder = tiny_parseq().decoder.eval()
    (ids, script), memory = (
        decoder.encode(['कखगा', 'खि']),
        decoder.network.image_attention.project(torch.randn(2, 9, 32)),
    )
    apart = torch.cat([decoder.network(memory, script, ids, order[None]) for order in orders], 1)
    assert torch.allclose(decoder.network(memory, script, ids, orders), apart, atol=1e-5)


@torch.no_grad()
def test_fixed_point_decoding_equals_decoding_step_by_step():
    torch.manual_seed(0)
    network = tiny_parseq().decoder.network.eval()
    for parameter in network.parameters():
        parameter.normal_()
    network.head.bias[0] -= 8  # so that most words go on for a while
    memory, script = (network.image_attention.project(torch.randn(64, 9, 32)), torch.zeros(64, dtype=torch.long))
    ids = torch.zeros(64, 7, dtype=torch.long)
    for step in range(7):
        ids[:, step] = network.left_to_right(memory, script, ids)[:, step].argmax(-1)
    counted = (ids == 0).cumsum(1) == 0
    assert counted.sum() > 100
    assert torch.equal(network.decode(memory, script, torch.zeros(64, 1, 6), True, 0).argmax(-1)[counted], ids[counted])


def test_an_unusable_label_is_named_and_adds_nothing_to_the_loss():
    model = tiny_parseq(decoder__module_loss__permutations=2)
    good, long = (
        PackWordInputs()({'img': word_image(text), 'instances': [{'text': text}]}) for text in ('कि', 'क' * 7)
    )
    with pytest.warns(UserWarning, match='longer than 6'):
        assert torch.allclose(losses(model, [good, long])['loss_ce'], losses(model, [good])['loss_ce'], atol=1e-6)


def test_the_folded_alphabet_writes_every_script():
    alphabet = FoldedAlphabet(['digits', 'lower', 'upper', 'indic_punctuation'])
    for text in (*WORDS.values(), 'বাজার।', 'അവൻ'):
        assert spell(alphabet, alphabet.str2idx(text), script_number(alphabet, text)) == text
    assert 'second script' in alphabet.label_faults('कক', 9)[0]


def test_the_bundled_model_reads_and_names_every_script(reader):
    found = reader([word_image(text) for text in WORDS.values()])
    assert [(record['script'], record['text']) for record in found] == list(WORDS.items())


def test_tall_crops_are_tried_both_ways(reader):
    turned = [np.rot90(word_image('बाजार'), turns) for turns in (1, 3)]
    assert [record['text'] for record in reader([turned[0], word_image('7'), turned[1]])] == ['बाजार', '7', 'बाजार']


def test_a_language_or_a_lexicon_restricts_the_reading(tmp_path):
    crops = [word_image('भारत'), word_image('MARKET'), word_image('2048')]
    assert [record['script'] for record in PARSeqInferencer(language='Bangla')(crops)[:2]] == ['Bengali'] * 2
    lexicon = write(tmp_path / 'l.txt', 'भरत\nभारत\nभात\nMarket\nmarker\n')
    first, second, absent = PARSeqInferencer(lexicon=lexicon)(crops)
    assert (first['text'], second['text']) == ('भारत', 'Market')
    assert absent['text'] in lexicon.read_text('utf-8').split() and absent['score'] < 0.01 < 0.5 < second['score']
    with pytest.raises(InputError, match='no Tamil letters'):
        tiny_parseq().decoder.restrict('tamil')


def test_a_single_script_model_starts_from_the_bundled_models_letters():
    bundled = load_model(None, PARSeq).decoder
    size = {'encoder__patch_size': None, 'encoder__width': 256, 'encoder__depth': 8, 'decoder__width': 256}
    tamil = tiny_parseq(init_from='bundled', decoder__dictionary__characters='கச', **size).decoder
    assert torch.equal(tamil.network.head.weight[1:], bundled.network.head.weight[bundled.dictionary.str2idx('கச')])


def test_weights_bring_their_own_halvings_and_those_without_any_have_none(tmp_path):
    def built(halvings=None, **options):
        encoder = TINY_PARSEQ['encoder'] | {'depth': 2, 'halvings': halvings}
        return tiny_parseq(encoder=encoder, **options).eval()

    images, plain, halving = torch.rand(2, 3, 32, 128), built(), built((0, 1))
    expected = plain.encoder(images), halving.encoder(images)
    assert [tokens.shape[1] for tokens in expected] == [128, 32]
    without = {key: value for key, value in plain.state_dict().items() if 'extra_state' not in key}
    for state, tokens in zip((without, halving.state_dict()), expected):
        torch.save({'state_dict': state}, tmp_path / 'weights.pth')
        loaded = built((1, -1))
        load_checkpoint(loaded, str(tmp_path / 'weights.pth'))
        adopted, changed = (built(given, init_from=str(tmp_path / 'weights.pth')) for given in (None, (1, -1)))
        assert torch.equal(loaded.encoder(images), tokens) and torch.equal(adopted.encoder(images), tokens)
        assert changed.encoder(images).shape[1] == 64
