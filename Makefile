PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# Known answers that cannot be bundled. The tests that need them are skipped where the folder is missing.
export REFERENCE_DATA ?= ../shared/data
INSTALLED := .venv/installed

.PHONY: demo test test-slow test-installs install browser

install: $(INSTALLED)

$(INSTALLED): setup.cfg
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable '.[onnx,voice,dev]'
	@# MMOCR asks for the OpenCV build that needs libGL. Where that is missing, lay the headless one over it.
	$(BIN)/python -c 'import cv2' 2>/dev/null || \
		$(BIN)/python -m pip install --force-reinstall --no-deps opencv-python-headless
	touch $@

demo: $(INSTALLED)
	$(BIN)/toss spot examples/sign.jpg --draw work_dirs/demo
	$(BIN)/toss spot --indic examples/signboard.jpg --draw work_dirs/demo
	$(BIN)/indic-parseq read examples/words
	@echo 'The pictures are in work_dirs/demo.'

# The annotation page is tested in a real Chromium: the one on PATH, Debian's, or else Playwright's own.
browser: $(INSTALLED)
	@command -v chromium >/dev/null || \
		{ [ "$$(id -u)" = 0 ] && apt-get update && apt-get install -y chromium; } || \
		$(BIN)/playwright install chromium

test: browser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow

test-installs:
	tools/check_installs.sh
