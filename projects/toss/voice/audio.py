"""Recordings to 16 kHz mono samples, and those to utterances."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
import torch

from ocr_common.errors import InputError

RATE = 16_000
MAX_SECONDS = 4 * 3600
_FRAME = 512  # samples, 32 ms: what the detector takes
_MARGIN, _SHORTEST, _LONGEST = 6, 3, 750  # frames: 200 ms, 100 ms and 24 s
_SPEECH, _SILENCE = 0.5, 0.35
# A recording is only ever one of these. A playlist under an audio name could otherwise open other files or URLs.
_CONTAINERS = 'wav,flac,mp3,mov,ogg,matroska,aac'


class Resampler:
    def __init__(self) -> None:
        self._resampler = av.AudioResampler('fltp', 'mono', RATE)

    def frame(self, frame: av.AudioFrame | None) -> np.ndarray:
        """None gives what is still held back."""
        return np.concatenate(
            [np.zeros(0, np.float32), *(out.to_ndarray()[0] for out in self._resampler.resample(frame))]
        )

    def samples(self, samples: np.ndarray, rate: int) -> np.ndarray:
        frame = av.AudioFrame.from_ndarray(samples[None], 'fltp', 'mono')
        frame.sample_rate = rate
        return self.frame(frame)


def decode(path: str | Path) -> Iterator[np.ndarray]:
    """A piece at a time, so that a long recording takes no more memory than a short one."""
    too_long, resampler, count = (InputError(f'{path} is longer than {MAX_SECONDS // 3600} hours.'), Resampler(), 0)
    try:
        with Path(path).open('rb') as file, av.open(file, 'r', options={'format_whitelist': _CONTAINERS}) as container:
            if not container.streams.audio:
                raise InputError(f'{path} has no sound.')
            if (container.duration or 0) > MAX_SECONDS * av.time_base:
                raise too_long
            for frame in container.decode(audio=0):
                samples = resampler.frame(frame)
                if (count := count + len(samples)) > MAX_SECONDS * RATE:
                    raise too_long
                yield samples
        yield resampler.frame(None)
    except av.FFmpegError as error:
        raise InputError(f'{path} is damaged, or is not a recording.') from error
    except OSError as error:
        raise InputError(f'{path} cannot be read: {error.strerror}.') from error


def _load_detector() -> Any:
    threads = torch.get_num_threads()
    from silero_vad import load_silero_vad

    torch.set_num_threads(threads)  # the import sets it to 1
    return load_silero_vad(onnx=True)


class PauseSplitter:
    """Cuts a stream at its pauses. Whisper invents words for silence and noise, so it hears only what this passes."""

    def __init__(self, pause: float = 0.6) -> None:
        self._detector, self._pause = _load_detector(), max(_MARGIN, round(pause * RATE / _FRAME))
        self._reset()

    def _reset(self) -> None:
        self._detector.reset_states()
        self._pending = np.zeros(0, np.float32)
        self._frames: list[np.ndarray] = []
        self._odds: list[float] = []
        self._speaking, self._quiet = False, 0

    def _take(self, count: int) -> list[np.ndarray]:
        frames, odds = self._frames[:count], self._odds[:count]
        del self._frames[:count], self._odds[:count]
        return [np.concatenate(frames)] if sum(each >= _SILENCE for each in odds) >= _SHORTEST else []

    def feed(self, samples: np.ndarray) -> list[np.ndarray]:
        """The utterances that these samples complete."""
        samples, utterances = np.concatenate([self._pending, samples]), []
        whole = len(samples) // _FRAME * _FRAME
        self._pending = samples[whole:]
        for frame in samples[:whole].reshape(-1, _FRAME):
            odds = float(self._detector(torch.from_numpy(frame), RATE))
            self._frames.append(frame)
            self._odds.append(odds)
            self._speaking |= odds >= _SPEECH
            self._quiet = self._quiet + 1 if odds < _SILENCE else 0
            if not self._speaking:
                del self._frames[:-_MARGIN], self._odds[:-_MARGIN]
            elif self._quiet >= self._pause:
                utterances += self._take(len(self._frames) - self._pause + _MARGIN)
                self._speaking = False
            elif len(self._frames) >= _LONGEST:  # Whisper hears 30 s at most: cut at the quietest moment
                loudness = np.square(self._frames[_LONGEST // 2 :]).sum(1)
                utterances += self._take(_LONGEST // 2 + 2 + int(np.convolve(loudness, np.ones(5), 'valid').argmin()))
        return utterances

    def flush(self) -> list[np.ndarray]:
        """End the stream, with any utterance that was still going on."""
        utterances = self._take(len(self._frames)) if self._speaking else []
        self._reset()
        return utterances
