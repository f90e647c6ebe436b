"""One split of word crops, as MMOCR's JSON with image files, or as LMDB."""

from pathlib import Path
from typing import Any

import lmdb

from ocr_common.output import write_annotations

_BATCH_BYTES = 32 * 2**20


class JsonWriter:
    def __init__(self, folder: Path, split: str) -> None:
        self.folder, self.split = folder, split
        self.records: list[dict[str, Any]] = []
        (folder / 'images' / split).mkdir(parents=True)

    def add(self, content: bytes, name: str, text: str, language: str | None) -> None:
        path = f'images/{self.split}/{len(self.records) + 1}_{name[-60:]}'
        (self.folder / path).write_bytes(content)
        self.records.append({'img_path': path, 'instances': [{'text': text}], 'language': language})

    def close(self) -> None:
        write_annotations(self.folder / f'{self.split}.json', 'textrecog', self.records)


class LmdbWriter:
    """The usual keys, counted from 1, and `language-%09d`."""

    def __init__(self, folder: Path, split: str) -> None:
        self.environment = lmdb.open(str(folder / f'{split}.lmdb'), map_size=2**40, sync=False, lock=False)
        self.count = self.pending_bytes = 0
        self.pending: list[tuple[bytes, bytes]] = []

    def add(self, content: bytes, name: str, text: str, language: str | None) -> None:
        self.count += 1
        self.pending += [(b'image-%09d' % self.count, content), (b'label-%09d' % self.count, text.encode())]
        if language:
            self.pending.append((b'language-%09d' % self.count, language.encode()))
        self.pending_bytes += len(content)
        if self.pending_bytes > _BATCH_BYTES:
            self._flush()

    def _flush(self) -> None:
        with self.environment.begin(write=True) as store:
            store.cursor().putmulti(sorted(self.pending))
        self.pending, self.pending_bytes = [], 0

    def close(self) -> None:
        self.pending.append((b'num-samples', b'%d' % self.count))
        self._flush()
        self.environment.sync(True)
        self.environment.close()
