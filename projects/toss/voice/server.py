"""The annotation page's server. It answers only on loopback, and only to its own page."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from aiohttp import WSMsgType, web

from ocr_common.errors import InputError
from ocr_common.images import read_image, resize
from ocr_common.text import canonical
from toss.inferencer import TOSSInferencer
from toss.label_files import spoken_word, typed_word
from toss.voice.audio import PauseSplitter, Resampler
from toss.voice.session import COMMANDS, Session
from toss.voice.transcriber import Transcriber

_HOST = '127.0.0.1'
_ASSETS = Path(__file__).parent / 'assets'
_PAGE_FILES = {'': 'index.html', 'page.css': 'page.css', 'page.js': 'page.js', 'microphone.js': 'microphone.js'}
_HEADERS = {
    'Content-Security-Policy': "default-src 'self'; frame-ancestors 'none'",
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
    'Cache-Control': 'no-store',
}
_LONGEST_SIDE = 2560


@web.middleware
async def _own_page_only(request: web.Request, handler: Callable[[web.Request], Awaitable[Any]]) -> Any:
    """The Host check stops DNS rebinding, and the Origin check stops other sites' scripts and forms."""
    local = request.host.rpartition(':')[0] in (_HOST, 'localhost')
    if not local or request.headers.get('Origin', f'http://{request.host}') != f'http://{request.host}':
        raise web.HTTPForbidden(text='This server answers only its own page.')
    response = await handler(request)
    if not response.prepared:
        response.headers.update(_HEADERS)
    return response


def _as_jpeg(photo: Path) -> bytes:
    image = read_image(photo)
    scale = min(1, _LONGEST_SIDE / max(image.shape))
    return cv2.imencode('.jpg', resize(image, *(max(1, round(side * scale)) for side in image.shape[1::-1])))[
        1
    ].tobytes()


class AnnotationServer:
    """Speech and keys share one queue, so a word that is still being recognised stays with its photo."""

    def __init__(self, session: Session, transcriber: Transcriber, spotter: TOSSInferencer) -> None:
        self.session, self.transcriber, self.spotter = session, transcriber, spotter
        self._pages: set[web.WebSocketResponse] = set()
        self._queue: asyncio.Queue[np.ndarray | dict[str, Any]] = asyncio.Queue()
        self._moved, self._drafting = asyncio.Event(), ThreadPoolExecutor(1)

    async def _show(self, message: str | None = None) -> None:
        state = {'style': self.transcriber.style, 'waiting': self._queue.qsize(), 'message': message}
        for page in list(self._pages):
            with suppress(ConnectionError):
                await page.send_json(state | self.session.state())

    async def _hear(self, utterance: np.ndarray) -> str:
        heard = await asyncio.to_thread(self.transcriber.hear, utterance)
        if isinstance(heard, str):
            return self.session.command(heard)
        self.session.add([spoken_word(*word) for word in heard])
        return f'Heard: {" ".join(word.text for word in heard) or "no word"}'

    def _act(self, action: dict[str, Any]) -> str:
        if action['action'] in COMMANDS:
            return self.session.command(action['action'])
        # Typing belongs to the photo that was on the screen, even if a spoken command has moved on since.
        shown, current = range(len(self.session.photos))[action['photo']], self.session.index
        self.session.index = shown
        try:
            if action['action'] == 'add':
                self.session.add([typed_word(text) for text in canonical(action['text']).split()])
            else:
                self.session.edit(action['place'], action['old'], action['text'])
        finally:
            self.session.index = current
        return 'Saved.'

    async def _work(self) -> None:
        while True:
            item = await self._queue.get()
            try:
                message = self._act(item) if isinstance(item, dict) else await self._hear(item)
            except (InputError, OSError) as error:
                message = f'Not saved: {error}'
            except LookupError, TypeError, AttributeError:
                message = 'The page sent an action that the server does not know.'
            self._moved.set()
            await self._show(message)

    async def _draft(self) -> None:
        """For the photo on the screen, and then for the next."""
        while True:
            self._moved.clear()
            near = range(self.session.index, min(self.session.index + 2, len(self.session.photos)))
            if (index := next((i for i in near if i not in self.session.drafts), None)) is None:
                await self._moved.wait()
                continue
            (record,) = await asyncio.wrap_future(self._drafting.submit(self.spotter, self.session.photos[index]))
            words = sorted(record.get('words', []), key=lambda word: word['point'][::-1])
            self.session.drafts[index] = [word['text'] for word in words]
            await self._show(record.get('error'))

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        page, splitter, resampler, rate = web.WebSocketResponse(), PauseSplitter(self.transcriber.pause), Resampler(), 0
        await page.prepare(request)
        self._pages.add(page)
        await self._show()
        try:
            async for message in page:
                items: list[Any] = []
                if message.type == WSMsgType.BINARY and rate:
                    items += splitter.feed(resampler.samples(np.frombuffer(message.data, np.float32).copy(), rate))
                elif message.type == WSMsgType.TEXT:
                    action = json.loads(message.data)
                    items += splitter.flush()  # what was said just before a key comes before it
                    if action['action'] == 'microphone':
                        rate, resampler = int(action['rate']), Resampler()
                    else:
                        items.append(action)
                for item in items:
                    self._queue.put_nowait(item)
        finally:
            self._pages.discard(page)
            for utterance in splitter.flush():
                self._queue.put_nowait(utterance)
        return page

    async def _photo(self, request: web.Request) -> web.Response:
        try:
            content = await asyncio.to_thread(_as_jpeg, self.session.photos[int(request.match_info['index'])])
        except (IndexError, InputError) as error:
            raise web.HTTPNotFound from error
        return web.Response(body=content, content_type='image/jpeg')

    async def _page_file(self, request: web.Request) -> web.FileResponse:
        if request.match_info['name'] not in _PAGE_FILES:
            raise web.HTTPNotFound
        return web.FileResponse(_ASSETS / _PAGE_FILES[request.match_info['name']])

    async def serve(self, port: int, ready: Callable[[str], None]) -> None:
        """The address holds a secret, since other users of the machine can reach loopback too."""
        secret, application = secrets.token_urlsafe(16), web.Application(middlewares=[_own_page_only])
        application.router.add_get(f'/{secret}/socket', self._socket)
        application.router.add_get(f'/{secret}/photos/{{index:[0-9]{{1,9}}}}', self._photo)
        application.router.add_get(f'/{secret}/{{name:[^/]*}}', self._page_file)
        runner = web.AppRunner(application, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, _HOST, port).start()
            ready(f'http://{_HOST}:{runner.addresses[0][1]}/{secret}/')
            await asyncio.gather(self._work(), self._draft())
        finally:
            await runner.cleanup()


def annotate(folder: Path, port: int, ready: Callable[[str], None], model: Path | None, **voice: Any) -> None:
    """Serve until interrupted. `voice` holds the `Transcriber`'s settings."""
    session, spotter = Session(folder), TOSSInferencer(model, voice.get('device'))
    with suppress(KeyboardInterrupt):
        asyncio.run(AnnotationServer(session, Transcriber(commands=COMMANDS, **voice), spotter).serve(port, ready))
