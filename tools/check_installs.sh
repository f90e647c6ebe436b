#!/usr/bin/env bash
# Installs the committed project outside the checkout, as users do, and tries it there.
#   git:   from a git URL, on Python 3.12 (PYTHON312 names it)
#   older: from a wheel, over torch 2.0 and a compiled mmcv from conda-forge (needs micromamba)
# Environments are kept in INSTALLS if that is set. Further arguments go to pytest.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
kind=${1:?Say git or older.}
shift
installs=${INSTALLS:-$(mktemp -d)}
[ -n "${INSTALLS:-}" ] || trap 'rm -rf "$installs"' EXIT
environment=$installs/$kind
scratch=$(mkdir -p "$installs" && mktemp -d -p "$installs")
pip() { "$environment/bin/python" -m pip --quiet "$@"; }

git clone --quiet "$project" "$scratch/clone"
case $kind in
git)
    [ -d "$environment" ] || "${PYTHON312:-python3.12}" -m venv "$environment"
    pip uninstall --yes mmocr-toss-indic
    pip install "mmocr-toss-indic[onnx,voice,dev] @ git+file://localhost$project"
    ;;
older)
    [ -d "$environment" ] || micromamba create --quiet --yes --prefix "$environment" --channel conda-forge \
        python=3.11 pip 'mmcv=2.0.1=cpu*' 'pytorch=2.0.0' torchvision 'numpy<2'
    pip wheel --no-deps --wheel-dir "$scratch" "$scratch/clone"
    pip uninstall --yes mmocr-toss-indic
    # Later releases of these need a later torch or NumPy.
    pip install "$(echo "$scratch"/*.whl)[voice,dev]" 'torch<2.1' 'numpy<2' 'transformers<4.50'
    ;;
*)
    echo "Say git or older, not $kind." >&2
    exit 2
    ;;
esac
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
if [ "$kind" = older ]; then
    python -c 'import toss, torch; from mmcv.ops import nms; assert len(nms(torch.ones(2, 4).cumsum(1), torch.ones(2), 0.5)[1]) == 1'
fi
echo "The $kind install works. Running the tests on it."
cd clone
rm -r projects
python -m pytest --quiet "$@"
