from ocr_common.vocabulary import is_common


def test_common_words_are_known_in_any_case_and_with_punctuation():
    assert all(map(is_common, ['GARDEN', '"Coffee,"', 'भारत।', 'বাংলা', 'சென்னை']))


def test_names_codes_short_words_and_other_languages_are_not():
    assert not any(map(is_common, ['Flowr', 'KA01', '000', '0000', 'to', '...', '', 'ଓଡିଶା']))
