"""What TOSS and Indic PARSeq share. Only `registered` and the modules that it names load MMOCR."""
