"""Synthetic text: words, fonts, shaped rendering, painting and a camera. Images are uint8 BGR."""
