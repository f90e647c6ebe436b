"""The error that commands show to the user without a traceback."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names it and the cause."""
