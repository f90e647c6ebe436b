"""Options, printing and error handling that both commands use."""

import atexit
import gc
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from ocr_common.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # MMOCR's imports make many lasting objects, which are slow to search
PATH = click.Path(path_type=Path)
inputs_argument = click.argument('inputs', nargs=-1, required=True, type=click.Path())
model_option = click.option('--model', type=PATH, help='A model file to use instead of the bundled model.')
device_option = click.option('--device', help='Such as cpu or cuda:1.  [default: a GPU if there is one]')
seed_option = click.option('--seed', type=click.IntRange(0), default=0, show_default=True)
fonts_option = click.option('--fonts', type=click.Path(), help='A folder of further .ttf and .otf fonts.')
backgrounds_option = click.option('--backgrounds', type=click.Path(), help='A folder of photos without text.')
difficulty_option = click.option(
    '--difficulty', type=click.FloatRange(0, 1), default=1.0, show_default=True, help='From 0, clean print, to 1.'
)


class Commands(click.Group):
    """Turns a user's error into a message, and keeps standard output for results: MMEngine logs to it."""

    def as_program(self) -> None:
        """The process ends without taking MMOCR's modules apart, which would take seconds."""
        status: Any = 1

        @atexit.register  # first, so that it runs last
        def leave() -> None:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

        try:
            self.main()
        except SystemExit as stop:
            status = stop.code or 0
            raise

    def invoke(self, context: click.Context) -> Any:
        context.obj = sys.stdout
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except ImportError as error:
            if 'libGL' not in str(error) and 'libglib' not in str(error) and 'libxcb' not in str(error):
                raise
            remedy = 'pip install --force-reinstall --no-deps opencv-python-headless'
            raise click.ClickException(f'OpenCV lacks a desktop library ({error}). Run: {remedy}') from error

    def command(self, *args: Any, **kwargs: Any) -> Any:
        register = super().command(*args, **kwargs)

        def decorate(function: Callable[..., None]) -> click.Command:
            command = register(function)

            def run(**options: Any) -> None:
                with redirect_stdout(sys.stderr):
                    function(**options)

            command.callback = run
            return command

        return decorate


def expanded(inputs: Iterable[str], suffixes: Iterable[str] | None = None) -> list[str]:
    """Files as they were given, and the files in folders."""
    from ocr_common.images import IMAGE_SUFFIXES, expand_folders

    wanted = set(suffixes or IMAGE_SUFFIXES)
    return [
        str(path) for given in inputs for path in (expand_folders([given], wanted) if Path(given).is_dir() else [given])
    ]


def print_records(records: Iterable[dict[str, Any]], total: int) -> None:
    """As UTF-8 JSON Lines. The exit status is 1 if any record is an error."""
    from ocr_common.memory import keep_freed_memory
    from ocr_common.output import progress

    keep_freed_memory()
    out, failures = click.get_current_context().obj, 0
    # On a terminal the lines themselves show the progress.
    for record in records if out.isatty() else progress(records, 'Reading', total):
        out.buffer.write(json.dumps(record, ensure_ascii=False).encode(errors='backslashreplace') + b'\n')
        out.buffer.flush()
        failures += 'error' in record
    if failures:
        raise click.ClickException(f'{failures:,} of {total:,} inputs failed. Their lines give the cause.')


def print_report(report: Any, out: Path) -> None:
    click.echo('\n'.join([*report.summary, f'Wrote {out}.']), file=click.get_current_context().obj)
    if report.failures:
        click.echo('\n'.join(report.failures), err=True)
        raise click.ClickException(f'Left out the {len(report.failures):,} listed above, and converted the rest.')


def add_model_commands(group: click.Group, package: str, model_name: str) -> None:
    """`export` and `configs`, for the model class `model_name` of `package`."""

    @group.command()
    @click.argument('checkpoint', type=PATH)
    @click.argument('out', type=PATH)
    @click.option(
        '--storage',
        type=click.Choice(['float32', 'float16', 'int8']),
        default='float32',
        show_default=True,
        help="How a model file's weights are stored: exactly, in half the room, or in a quarter.",
    )
    @click.option('--onnx', is_flag=True, help='Write an ONNX graph instead.')
    def export(checkpoint: Path, out: Path, storage: str, onnx: bool) -> None:
        """Make a model file (.safetensors) from a checkpoint, a work folder, a model file or `bundled`."""
        kind = getattr(import_module(f'{package}.models'), model_name)
        from ocr_common.model_file import read_trained, write_model_file

        architecture, model = read_trained(kind.bundled_files.get(str(checkpoint), checkpoint), kind)
        if onnx:
            import_module(f'{package}.models.graph').write_onnx(model, out)
        else:
            write_model_file(out, architecture, model.state_dict(), storage)
        click.echo(f'Wrote {out}.')

    @group.command()
    @click.argument('out', type=PATH)
    def configs(out: Path) -> None:
        """Copy the training and testing configs of both models to a new folder."""
        from ocr_common.output import new_folder

        with new_folder(out) as folder:
            ignore = shutil.ignore_patterns('__pycache__')
            shutil.copytree(Path(__file__).with_name('configs'), folder, ignore=ignore, dirs_exist_ok=True)
        click.echo(f'Wrote {out}.')
