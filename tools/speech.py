"""Speaks labels with Piper voices, for the voice measurements and tests. Piper is GPL, so the plugin never uses it."""

import string
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.signal import resample_poly

RATE = 16_000
VOICES = ('ljspeech', 'john')
_NATO = (  # noqa: SIM905
    'alpha bravo charlie delta echo foxtrot golf hotel india juliet keelo leema mike november oscar papa quebec romeo '
    'sierra tango uniform victor whiskey x-ray yankee zulu'
).split()
_NAMES = {'letters': {'a': 'eigh', 'z': 'zee'}, 'nato': dict(zip(string.ascii_lowercase, _NATO))}
_CODECS = {'.wav': 'pcm_s16le', '.flac': 'flac', '.mp3': 'mp3', '.m4a': 'aac', '.ogg': 'libopus', '.webm': 'libopus'}


@cache
def _voice(name: str) -> PiperVoice:
    path = f'en/en_US/{name}/medium/en_US-{name}-medium.onnx'
    weights, settings = (hf_hub_download('rhasspy/piper-voices', file) for file in (path, f'{path}.json'))
    return PiperVoice.load(weights, settings)


@cache
def say(text: str, voice: str = VOICES[0]) -> np.ndarray:
    """With random variation, or with a full stop, Piper babbles after a lone word."""
    pace = 1 if ',' in text else 1.35  # drawn out, the commas of a spelled word would be pauses that end it
    chunks = list(_voice(voice).synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=pace)))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return 0.5 * resample_poly(samples, RATE, chunks[0].sample_rate).astype(np.float32)


def as_spoken(word: str, style: str) -> str:
    """What a person says for a word of letters and digits."""
    return word.lower() if style == 'words' else ', '.join(_NAMES[style].get(c, c.upper()) for c in word.lower())


def with_pauses(utterances: Sequence[np.ndarray], pause: float = 1.0, seed: int = 0) -> np.ndarray:
    """One recording, with noise 25 dB below the speech."""
    silence = np.zeros(round(pause * RATE), np.float32)
    samples = np.concatenate([silence, *(part for utterance in utterances for part in (utterance, silence))])
    level = np.concatenate(utterances).std() * 10 ** (-25 / 20)
    return (samples + np.random.default_rng(seed).normal(0, level, len(samples))).astype(np.float32)


def save(path: Path, samples: np.ndarray) -> None:
    with (
        path.open('wb') as file,
        av.open(file, 'w', format={'.m4a': 'ipod'}.get(path.suffix, path.suffix[1:])) as container,
    ):
        stream = container.add_stream(_CODECS[path.suffix], rate=48_000, layout='mono')
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], 'fltp', 'mono')
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
