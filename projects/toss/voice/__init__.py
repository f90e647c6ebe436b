"""Labels from speech. This needs the `voice` extra, so nothing else imports it until it is used."""

from importlib.util import find_spec

from ocr_common.errors import InputError

if missing := [name for name in ('aiohttp', 'av', 'silero_vad', 'text_to_num', 'transformers') if not find_spec(name)]:
    raise InputError(f"Voice labels need {', '.join(missing)}. In the project's folder, run: pip install '.[voice]'")
