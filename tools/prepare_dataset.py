"""MMOCR's own data preparation script. It imports MMOCR before it reads a config, so the plugin must come first."""

import multiprocessing
import runpy
from importlib.resources import files

import indic_parseq  # noqa: F401
from ocr_common.host import import_preparers
from ocr_common.processes import FORKS

if __name__ == '__main__':
    import_preparers()
    if FORKS:  # MMOCR's workers would otherwise start without the plugin
        multiprocessing.set_start_method('fork')
    script = files('mmocr') / '.mim' / 'tools' / 'dataset_converters' / 'prepare_dataset.py'
    runpy.run_path(str(script), run_name='__main__')
