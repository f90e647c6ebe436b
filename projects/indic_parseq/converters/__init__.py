"""Data sets to MMOCR's JSON or LMDB."""

from indic_parseq.converters.preparers import IndicSTRWordGatherer, IndicSTRWordParser
from ocr_common.word_sets.convert import convert

__all__ = ['IndicSTRWordGatherer', 'IndicSTRWordParser', 'convert']
