"""Gather further fonts to train on, and fonts to test on that are kept from training.

Needs npm and Debian's apt-get.
"""

import json
import re
import string
import subprocess
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont

from ocr_common.output import progress
from ocr_common.synthesis.fonts import Font
from ocr_common.synthesis.rendering import Pose, rasterise

GOOGLE_TRAINING = """
akaya-kanadaka akaya-telivigala akshar amiko amita anek-tamil arima atma bakbak-one baloo-tammudu-2 biryani cambay
chilanka dekko dhurjati eczar gajraj-one galada glegoo gotu gurajada hubballi jaldi kadwa khula kurale laila mallanna
mandali martel-sans meera-inimai mina modak mogra noto-serif-bengali noto-serif-devanagari noto-serif-telugu
palanquin-dark pavanam pragati-narrow ranga ravi-prakash rhodium-libre rozha-one sahitya sarala sarpanch suranna
tenali-ramakrishna timmana vesper-libre yatra-one
""".split()  # noqa: SIM905
FONTSOURCE_TRAINING = """
alkatra anek-odia annapurna-sil arya braah-one jaini kavivanar kumar-one lakki-reddy noto-serif-gujarati
noto-serif-malayalam noto-serif-tamil palanquin peddana ponnala ramaraja sumana sura tillana
""".split()  # noqa: SIM905
GOOGLE_UNSEEN = """
benne hind-guntur hind-mysuru mukta-malar mukta-vaani tiro-bangla tiro-devanagari-hindi
""".split()  # noqa: SIM905
# By folder: npm packages, Debian packages, and the names of the files to keep from them.
SOURCES = {
    'training': (
        [f'@expo-google-fonts/{family}' for family in GOOGLE_TRAINING]
        + [f'@fontsource/{family}' for family in FONTSOURCE_TRAINING]
        + [f'@fontsource-variable/{family}' for family in ('noto-sans-oriya', 'noto-serif-oriya')],
        ['fonts-gubbi', 'fonts-guru-extra', 'fonts-nakula', 'fonts-noto-extra', 'fonts-orya-extra', 'fonts-telu-extra'],
        r'Gubbi|nakula|Pothana2000|Saab|utkal|vemana2000|'
        r'NotoSansOriya-(Black|Thin|Condensed)|NotoSerifGurmukhi-(Light|Medium)|NotoSansGurmukhi-Condensed',
    ),
    # Older designs of Odia letters, for a share of their own. Unifont is too coarse to use for the other scripts.
    'old_odia': (['@fontsource/unifont'], ['fonts-lohit-orya', 'fonts-orya-extra'], r'Lohit-Odia|utkal'),
    'unseen': (
        [f'@expo-google-fonts/{family}' for family in GOOGLE_UNSEEN]
        + [f'@fontsource/{family}' for family in ('mukta-mahee', 'tiro-gurmukhi')],
        ['fonts-freefont-ttf', 'fonts-samyak-orya'],
        r'FreeSans|FreeSerif|Samyak-Oriya',
    ),
}
_SCRIPTS = 'bengali|devanagari|gujarati|gurmukhi|kannada|malayalam|oriya|tamil|telugu'
_FROM_NPM = rf'.*_(400Regular|700Bold)\.ttf|(unifont-latin|.*-({_SCRIPTS}))-[47]00-normal\.woff'
# The weights to take from variable fonts. Odia has few traditional designs, so this one gets many.
WEIGHTS = {
    'noto-sans-oriya-oriya-wght-normal.woff2': (300,),
    'noto-serif-oriya-oriya-wght-normal.woff2': (400, 450, 500, 600, 700),
}
# Families that draw no letters, draw small letters as capitals, or repeat one design many times.
_NOT_LETTERING = r'.*-sc|.*barcode.*|(bitcount|edu|flow|jsmath|noto|playwrite|redacted|rubik|yarndings)\b.*|.*font'
_LEAST_INK = 1.6  # square ems, in the 26 small letters


def unpack(npm: list[str], debian: list[str], scratch: Path) -> None:
    subprocess.run(['npm', 'pack', '--silent', *npm], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    if debian:
        subprocess.run(['apt-get', 'download', '-qq', *debian], cwd=scratch, check=True)
    for package in list(scratch.glob('*.tgz')):
        with tarfile.open(package) as archive:
            archive.extractall(scratch, filter='data')
    for package in list(scratch.glob('*.deb')):
        subprocess.run(['dpkg', '-x', package, scratch], check=True)


def save(font: TTFont, path: Path) -> None:
    font.flavor = None  # HarfBuzz does not read WOFF
    font.save(path)


def is_legible(font: Font) -> bool:
    """Hairline letters vanish in a small photo, and would teach the models to guess."""
    run = font.shape(string.ascii_lowercase)
    if run is None or not font.characters.issuperset(string.ascii_uppercase + string.digits):
        return False
    return rasterise(font, run.glyphs, Pose(32))[0].sum() / 255 / 32**2 > _LEAST_INK


def fetch_lettering(out: Path, scratch: Path) -> None:
    """The regular weight of the Google Fonts that write Latin alone. Most are decorative or handwritten."""
    unpack(['google-font-metadata@6.0.8'], [], scratch)
    families = json.loads((scratch / 'package/data/google-fonts-v2.json').read_text('utf-8'))
    latin = [
        name for name, family in families.items() if set(family['subsets']) <= {'latin', 'latin-ext', 'vietnamese'}
    ]
    names = [name for name in latin if not re.fullmatch(_NOT_LETTERING, name)]

    def fetch(name: str) -> None:
        (folder := scratch / name).mkdir()
        try:
            unpack([f'@fontsource/{name}'], [], folder)
        except subprocess.CalledProcessError:
            click.echo(f'Left out {name}, which npm does not have.', err=True)
        for path in folder.rglob('*-latin-400-normal.woff'):
            save(TTFont(path), saved := out / f'{path.stem}.ttf')
            if not is_legible(Font(saved)):
                saved.unlink()

    with ThreadPoolExecutor() as pool:
        list(progress(pool.map(fetch, names), 'Fetching', len(names)))


@click.command()
@click.argument('out', type=click.Path(path_type=Path))
def main(out: Path) -> None:
    """Writes OUT/training, OUT/old_odia, OUT/unseen and OUT/lettering."""
    for name, (npm, debian, from_debian) in SOURCES.items():
        (out / name).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            unpack(npm, debian, Path(scratch))
            for path in Path(scratch).rglob('*'):
                if re.fullmatch(rf'{_FROM_NPM}|({from_debian})\.ttf', path.name):
                    save(TTFont(path), out / name / f'{path.stem}.ttf')
                for weight in WEIGHTS.get(path.name, ()):
                    font = instantiateVariableFont(TTFont(path), {'wght': weight})
                    save(font, out / name / f'{path.stem}-{weight}.ttf')
    (out / 'lettering').mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        fetch_lettering(out / 'lettering', Path(scratch))


if __name__ == '__main__':
    main()
