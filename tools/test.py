"""MMOCR's own test script, which its wheel ships."""

import runpy
from importlib.resources import files

if __name__ == '__main__':
    runpy.run_path(str(files('mmocr') / '.mim' / 'tools' / 'test.py'), run_name='__main__')
