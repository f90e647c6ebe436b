#!/usr/bin/env bash
# Installs the committed project from a git URL, as users do, and tries it outside the checkout.
# Arguments go to pytest.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
environment=$scratch/environment
pip() { "$environment/bin/python" -m pip --quiet "$@"; }

git clone --quiet "$project" "$scratch/clone"
"python$(cat "$project/.python-version")" -m venv "$environment"
pip install "mmocr-toss-indic[onnx,voice,dev] @ git+file://localhost$project"
"$environment/bin/python" -c 'import cv2' 2>/dev/null || pip install --force-reinstall --no-deps opencv-python-headless

export PATH=$environment/bin:$PATH
cd "$scratch"
toss spot clone/examples/sign.jpg | grep GARDEN >/dev/null
toss spot --indic clone/examples/signboard.jpg | grep चेन्नई >/dev/null
indic-parseq read clone/examples/words | grep स्वागत >/dev/null
toss configs configs
for config in toss/toss_quickstart indic_parseq/parseq_quickstart; do
    mim train mmocr "configs/$config.py" --cfg-options train_cfg.max_iters=2 val_dataloader.dataset.length=4 >train.log
    test -f "work_dirs/${config#*/}/iter_2.pth"
done
echo "The install works. Running the tests on it."
cd clone
rm -r projects
python -m pytest --quiet "$@"
