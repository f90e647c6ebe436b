from toss.models.choosing import choose


def test_the_reader_chooses_among_candidates_and_the_first_stands_if_it_sees_none():
    assert choose(['peer', 'here', 'pier'], {'peer': 1.2, 'here': 4, 'pier': 0.1}) == 'pier'
    assert choose(['peer', 'pier'], {'peer': 4, 'pier': 3}) == 'peer'


def test_a_reading_respells_only_a_like_word_that_it_clearly_beats():
    losses = {'dixon': 1.9, 'dickson': 0, 'garden': 0.3, 'gardem': 0.1, 'coffee': 0}
    assert choose(['dixon'], losses, ['coffee', 'dickson']) == 'dickson'
    assert choose(['garden'], losses, ['gardem']) == 'garden'
    assert choose(['dixon'], losses, ['coffee']) == 'dixon'
