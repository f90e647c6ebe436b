"""Repairs the host, then registers the shared modules. Both packages import this first."""

from importlib import import_module

from ocr_common.host import repair

repair()
for _module in ('alphabet', 'model_file', 'training', 'transforms', 'visualization'):
    import_module(f'ocr_common.{_module}')
