"""Gather further Google Fonts (OFL) to train on, and fonts to test on that are kept from training.

Needs npm, and Debian's fonts-freefont-ttf.
"""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import click

TRAINING = """
akshar amiko amita anek-tamil arima atma baloo-tammudu-2 biryani cambay chilanka dekko dhurjati eczar galada glegoo
gotu gurajada hubballi jaldi kadwa khula kurale laila mallanna mandali martel-sans meera-inimai mina mogra
noto-serif-bengali noto-serif-devanagari noto-serif-telugu palanquin-dark pavanam pragati-narrow ranga rhodium-libre
rozha-one sahitya sarala sarpanch suranna tenali-ramakrishna timmana vesper-libre yatra-one
""".split()  # noqa: SIM905
UNSEEN = """
benne hind-guntur hind-mysuru mukta-malar mukta-vaani tiro-bangla tiro-devanagari-hindi
""".split()  # noqa: SIM905
_FREE_FONTS = Path('/usr/share/fonts/truetype/freefont')
_WEIGHTS = ('400Regular.ttf', '700Bold.ttf')


@click.command()
@click.argument('out', type=click.Path(path_type=Path))
def main(out: Path) -> None:
    """Writes OUT/training and OUT/unseen."""
    for name, families in (('training', TRAINING), ('unseen', UNSEEN)):
        (out / name).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            packages = [f'@expo-google-fonts/{family}' for family in families]
            subprocess.run(['npm', 'pack', '--silent', *packages], cwd=scratch, check=True)
            for package in Path(scratch).iterdir():
                with tarfile.open(package) as archive:
                    for member in archive:
                        if member.name.endswith(_WEIGHTS) and (font := archive.extractfile(member)):
                            (out / name / Path(member.name).name).write_bytes(font.read())
    for name in ('FreeSans.ttf', 'FreeSerif.ttf'):
        shutil.copy(_FREE_FONTS / name, out / 'unseen')


if __name__ == '__main__':
    main()
