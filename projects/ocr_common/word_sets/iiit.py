"""IIIT-IndicSTR-Word's list files and XML."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ocr_common.errors import InputError
from ocr_common.labels import is_image_name, read_text
from ocr_common.text import canonical

_TEXT_FIELDS = ('transcription', 'text', 'label', 'word', 'groundtruth', 'gt', 'tag')


def labels_file(image_list: Path) -> Path:
    return image_list.with_name(image_list.name[: -len('images.txt')] + 'labels.txt')


def read_lists(image_list: Path) -> list[tuple[str, str]]:
    """Each name in <split>_images.txt, with the same line of <split>_labels.txt."""
    names, labels = (read_text(path).rstrip().split('\n') for path in (image_list, labels_file(image_list)))
    if len(names) != len(labels):
        raise InputError(f'{image_list} has {len(names):,} lines, but its labels file has {len(labels):,}.')
    pairs = [(name.strip(), canonical(label)) for name, label in zip(names, labels)]
    return [pair for pair in pairs if any(pair)]


def parse_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, OSError) as error:
        raise InputError(f'{path} cannot be read as XML: {error}.') from error


def read_xml(path: Path) -> Iterator[tuple[str, str]]:
    """Every element that pairs one image's name with a transcription, in its attributes, children or text."""
    for element in parse_xml(path).iter():
        fields = [*element.attrib.items(), *((child.tag, child.text or '') for child in element if not len(child))]
        names = [value.strip() for _, value in fields if is_image_name(value)]
        texts = {key.lower(): value for key, value in fields if not is_image_name(value)}
        own = element.text if element.text and element.text.strip() else None
        text = next((texts[field] for field in _TEXT_FIELDS if field in texts), own)
        if len(names) == 1 and text is not None:
            yield names[0], canonical(text)
