"""Data sets to MMOCR's annotation format."""

from toss.converters.convert import convert

__all__ = ['convert']
