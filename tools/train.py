"""MMOCR's own training script, which its wheel ships."""

import runpy
from importlib.resources import files

if __name__ == '__main__':
    runpy.run_path(str(files('mmocr') / '.mim' / 'tools' / 'train.py'), run_name='__main__')
