import os
from pathlib import Path

import pytest
from hypothesis import settings
from mmengine.registry import init_default_scope

import indic_parseq  # noqa: F401
import toss  # noqa: F401

settings.register_profile('seeded', derandomize=True, deadline=None, database=None)
settings.load_profile('seeded')


@pytest.fixture(autouse=True)
def mmocr_scope():
    init_default_scope('mmocr')


@pytest.fixture(scope='session')
def reference_data():
    """Public data that cannot be bundled. docs/development.md lists what the folder holds."""
    folder = Path(os.environ.get('REFERENCE_DATA', '')).resolve()
    if not (folder / 'parseq_check').is_dir():
        pytest.skip('REFERENCE_DATA does not name the folder of known answers')
    return folder
