"""Gather further fonts to train on, and fonts to test on that are kept from training.

Needs npm and Debian's apt-get.
"""

import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

import click
from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont

GOOGLE_TRAINING = """
akshar amiko amita anek-tamil arima atma baloo-tammudu-2 biryani cambay chilanka dekko dhurjati eczar galada glegoo
gotu gurajada hubballi jaldi kadwa khula kurale laila mallanna mandali martel-sans meera-inimai mina mogra
noto-serif-bengali noto-serif-devanagari noto-serif-telugu palanquin-dark pavanam pragati-narrow ranga rhodium-libre
rozha-one sahitya sarala sarpanch suranna tenali-ramakrishna timmana vesper-libre yatra-one
""".split()  # noqa: SIM905
GOOGLE_UNSEEN = """
benne hind-guntur hind-mysuru mukta-malar mukta-vaani tiro-bangla tiro-devanagari-hindi
""".split()  # noqa: SIM905
# By folder: npm packages, Debian packages, and the names of the files to keep from them.
SOURCES = {
    'training': (
        [f'@expo-google-fonts/{family}' for family in GOOGLE_TRAINING]
        + [f'@fontsource/{family}' for family in ('alkatra', 'anek-odia', 'braah-one')]
        + [f'@fontsource-variable/{family}' for family in ('noto-sans-oriya', 'noto-serif-oriya')],
        ['fonts-guru-extra', 'fonts-noto-extra', 'fonts-orya-extra'],
        r'Saab|utkal|NotoSansOriya-(Black|Thin|Condensed)|NotoSerifGurmukhi-(Light|Medium)|NotoSansGurmukhi-Condensed',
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
_FROM_NPM = r'.*_(400Regular|700Bold)\.ttf|(unifont-latin|.*-(bengali|devanagari|gurmukhi|oriya))-[47]00-normal\.woff'
# The weights to take from variable fonts. Odia has few traditional designs, so this one gets many.
WEIGHTS = {
    'noto-sans-oriya-oriya-wght-normal.woff2': (300,),
    'noto-serif-oriya-oriya-wght-normal.woff2': (400, 450, 500, 600, 700),
}


def unpack(npm: list[str], debian: list[str], scratch: Path) -> None:
    subprocess.run(['npm', 'pack', '--silent', *npm], cwd=scratch, check=True)
    subprocess.run(['apt-get', 'download', '-qq', *debian], cwd=scratch, check=True)
    for package in list(scratch.glob('*.tgz')):
        with tarfile.open(package) as archive:
            archive.extractall(scratch, filter='data')
    for package in list(scratch.glob('*.deb')):
        subprocess.run(['dpkg', '-x', package, scratch], check=True)


def save(font: TTFont, path: Path) -> None:
    font.flavor = None  # HarfBuzz does not read WOFF
    font.save(path)


@click.command()
@click.argument('out', type=click.Path(path_type=Path))
def main(out: Path) -> None:
    """Writes OUT/training, OUT/old_odia and OUT/unseen."""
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


if __name__ == '__main__':
    main()
