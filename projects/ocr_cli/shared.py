"""Options, printing and error handling that both commands use."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ocr_common.errors import InputError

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
storage_option = click.option(
    '--storage',
    type=click.Choice(['float32', 'float16', 'int8']),
    default='float32',
    show_default=True,
    help='How the weights are stored: exactly, in half the room, or in a quarter.',
)


class Commands(click.Group):
    """Turns a user's error into a message, and keeps standard output for results: MMEngine logs to it."""

    def invoke(self, context: click.Context) -> Any:
        context.obj = sys.stdout
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error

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
