"""Repairs that MMOCR 1.0.1 needs on a current Python stack. Each applies only where its fault is present."""

import importlib
import importlib.machinery
import importlib.util
import pkgutil
import ssl
import sys
import types
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import torch
from mmengine.logging import HistoryBuffer
from mmengine.optim import OneCycleParamScheduler

_PICKLED_METHODS = [(HistoryBuffer, name) for name in ('min', 'max', 'current', 'mean')]
_PICKLED_METHODS += [(OneCycleParamScheduler, name) for name in ('_annealing_cos', '_annealing_linear')]


class _MissingOperators(types.ModuleType):
    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith('__'):
            raise AttributeError(name)

        def refuse(*args: Any, **kwargs: Any) -> NoReturn:
            raise RuntimeError(f'The operator {name} needs a compiled mmcv, but mmcv-lite is installed.')

        return refuse


def _stand_in_for_compiled_operators() -> None:
    """`mmocr.models` imports `mmcv._ext`, although few models call into it."""
    name = 'mmcv._ext'
    if name not in sys.modules and importlib.util.find_spec(name) is None:
        sys.modules[name] = _MissingOperators(name)
        sys.modules[name].__spec__ = importlib.machinery.ModuleSpec(name, None)


def _restore_numpy_type_table() -> None:
    """imgaug, which `mmocr.datasets` imports, reads `np.sctypes`. NumPy 2 removed it."""
    vars(np).setdefault(
        'sctypes',
        {
            'int': [np.int8, np.int16, np.int32, np.int64],
            'uint': [np.uint8, np.uint16, np.uint32, np.uint64],
            'float': [np.float16, np.float32, np.float64],
            'complex': [np.complex64, np.complex128],
            'others': [bool, object, bytes, str, np.void],
        },
    )


def _restore_loader_search() -> None:
    """MMEngine's runner calls `pkgutil.find_loader`, which Python 3.14 removed."""
    vars(pkgutil).setdefault('find_loader', lambda name: getattr(importlib.util.find_spec(name), 'loader', None))


def _pickled_method(owner: object, name: str) -> Any:
    if (owner, name) not in _PICKLED_METHODS:
        raise RuntimeError(f'The checkpoint asks for the attribute {name!r}, which could run code.')
    return getattr(owner, name)


def _allow_mmengine_checkpoints() -> None:
    """torch loads weights only, but MMEngine's checkpoints also hold its log history and its schedule."""
    numbers = (np.float64, np.float32, np.int64, np.int32)
    array, scalar = np.zeros(0).__reduce__()[0], np.float64().__reduce__()[0]
    allowed: list[Any] = [
        HistoryBuffer,
        OneCycleParamScheduler,
        np.ndarray,
        np.dtype,
        (_pickled_method, 'builtins.getattr'),
    ]
    allowed += [type(np.dtype(number)) for number in numbers]
    for package in ('core', '_core'):  # as NumPy 1 and NumPy 2 name it
        allowed += [(array, f'numpy.{package}.multiarray._reconstruct')]
        allowed += [(scalar, f'numpy.{package}.multiarray.scalar')]
    torch.serialization.add_safe_globals(allowed)


def import_preparers() -> types.ModuleType:
    """Import MMOCR's data preparers, which would turn off certificate checks for the whole process."""
    context = ssl._create_default_https_context
    try:
        return importlib.import_module('mmocr.datasets.preparers')
    finally:
        ssl._create_default_https_context = context


def repair() -> None:
    """Call before anything imports `mmocr.models` or `mmocr.datasets`."""
    _stand_in_for_compiled_operators()
    _restore_numpy_type_table()
    _restore_loader_search()
    _allow_mmengine_checkpoints()
    # Importing MMEngine and MMDetection trips deprecations that a user can do nothing about.
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')
        importlib.import_module('mmocr.models')
        importlib.import_module('mmocr.datasets')
