"""Reading and converting data sets of word crops. It needs no MMOCR, whose import takes seconds and most of 1 GB."""
