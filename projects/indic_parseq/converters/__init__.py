"""Data sets to MMOCR's JSON or LMDB."""

from indic_parseq.converters.convert import convert
from indic_parseq.converters.preparers import IndicSTRWordGatherer, IndicSTRWordParser

__all__ = ['IndicSTRWordGatherer', 'IndicSTRWordParser', 'convert']
