"""The manual's examples. Blocks marked `sh` and `python` are run. Those marked `bash` need more than a checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from helpers import ROOT, SIGN, invoke, write
from indic_parseq.datasets import SyntheticWordDataset
from ocr_cli import toss_command
from ocr_common.images import write_image

PAGES = {path.stem: path for path in [ROOT / 'README.md', *sorted((ROOT / 'docs').glob('*.md'))]}


def blocks(page, language):
    return re.findall(rf'^```{language}\n(.*?)^```', PAGES[page].read_text('utf-8'), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(('page', 'expected'), [('pipelines', ['GARDEN', 'चेन्नई']), ('reading', ['GARDEN', 'स्वागत'])])
def test_the_python_examples_read_the_sample_pictures(page, expected):
    command = [sys.executable, '-X', 'utf8', '-c', '\n'.join(blocks(page, 'python'))]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding='utf-8')
    assert done.returncode == 0 and all(word in done.stdout for word in expected), done.stdout + done.stderr


@pytest.mark.parametrize('page', PAGES)
def test_links_and_named_files_exist(page):
    text = PAGES[page].read_text('utf-8')
    for file, anchor in re.findall(r'\]\((?!https:)([^)#]*)#?([^)]*)\)', text):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r'^#+ (.*)', target.read_text('utf-8'), re.MULTILINE)
            assert anchor in [re.sub(r'[^\w -]', '', each).lower().replace(' ', '-') for each in headings], anchor
    assert [name for name in re.findall(r'\b(?:configs|tools)/[\w/]+\.\w+', text) if not (ROOT / name).exists()] == []


def test_the_map_of_the_papers_names_code_that_exists():
    import toss

    roots = (Path(toss.__file__).parents[1], ROOT / 'configs')
    named = re.findall(r'`([\w/]+\.py)`(?: \((.*?)\))?', PAGES['papers'].read_text('utf-8'))
    assert len(named) > 30
    for file, names in named:
        (source,) = [(root / file).read_text('utf-8') for root in roots if (root / file).is_file()]
        assert all(name in source for name in re.findall(r'\w+', names)), file


def test_the_model_index_names_configs_that_exist():
    models = yaml.safe_load((ROOT / 'model-index.yml').read_text('utf-8'))['Models']
    assert len(models) >= 3 and all((ROOT / model['Config']).is_file() for model in models)


@pytest.fixture
def home(tmp_path):
    """A copy of the project's folder, with the files that the manual supposes a user to have."""
    for folder in ('configs', 'tools', 'examples'):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ('photo.jpg', 'new.jpg'):
        shutil.copy(SIGN, tmp_path / name)
    for name in ('word.jpg', 'new.png'):
        shutil.copy(ROOT / 'examples' / 'words' / 'hindi.png', tmp_path / name)
    assert invoke(toss_command.main, 'synth', tmp_path / 'my_photos').exit_code == 0
    words = list(SyntheticWordDataset(length=40).drawn(''))
    for number, word in enumerate(words):
        write_image(tmp_path / 'my_words' / f'{number}.png', word['img'])
    rows = (f'{number}.png\t{word["instances"][0]["text"]}\n' for number, word in enumerate(words))
    write(tmp_path / 'my_words' / 'labels.tsv', ''.join(rows))
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    ('page', 'number'), [(page, number) for page in PAGES for number in range(len(blocks(page, 'sh')))]
)
def test_the_commands_run(home, page, number):
    script, path = blocks(page, 'sh')[number], f'{Path(sys.executable).parent}{os.pathsep}{os.environ["PATH"]}'
    with (home / 'log').open('w') as log:
        done = subprocess.run(
            ['bash', '-ec', script], cwd=home, env=os.environ | {'PATH': path}, stdout=log, stderr=log
        )
    printed = (home / 'log').read_text('utf-8')
    assert done.returncode == 0, printed[-3000:]
    for name, metric, least in (('toss', 'point/hmean', 0.5), ('parseq', 'rates/WRR', 50)):
        if f'{name}_quickstart' in script:
            assert float(re.findall(rf' {metric}: ([\d.]+)', printed)[-1]) >= least
            assert len(list(home.rglob('shown/**/*.png'))) >= 400
