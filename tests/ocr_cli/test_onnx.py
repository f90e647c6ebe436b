import cv2
import numpy as np
import pytest
import torch

from helpers import board, invoke, word_image
from indic_parseq.models import PARSeq
from indic_parseq.models.preprocessor import resize_crop
from ocr_cli import parseq_command, toss_command
from ocr_common.model_file import load_model
from toss.models import TOSS


def exported(command, path):
    from onnxruntime import InferenceSession

    assert invoke(command, 'export', 'bundled', path, '--onnx').exit_code == 0
    assert list(path.parent.iterdir()) == [path]
    session = InferenceSession(path)
    return lambda images: session.run(None, {'images': np.stack(images)[..., ::-1].copy()})


def spelled(code_points):
    return ''.join(map(chr, code_points[code_points > 0]))


def test_the_recognisers_graph_reads_any_length_script_and_batch(tmp_path):
    graph, model = exported(parseq_command.main, tmp_path / 'm.onnx'), load_model(None, PARSeq)
    model.precision, model.decoder.use_spelling = 'float32', False
    texts = ['भारत', 'We', 'தமிழ்நாடு', 'International', 'বাংলা']
    crops = [resize_crop(word_image(text), (32, 128)) for text in texts]
    with torch.no_grad():
        samples = model.test_step({'inputs': [torch.from_numpy(crop).permute(2, 0, 1) for crop in crops]})
    for batch in (slice(0, 1), slice(0, 5), slice(2, 5)):
        code_points, scores = graph(crops[batch])
        assert list(map(spelled, code_points)) == texts[batch]
        assert scores == pytest.approx([sample.pred_text.score[0] for sample in samples[batch]], abs=1e-3)


def test_the_spotters_graph_reads_any_size_and_batch(tmp_path):
    graph, model = exported(toss_command.main, tmp_path / 'm.onnx'), load_model(None, TOSS)
    model.precision = 'float32'
    tall, wide = board('GARDEN', 'Coffee', 'street', '2468'), cv2.resize(board('Station'), (601, 151))
    for images in ([tall], [wide, wide[::-1].copy(), np.zeros_like(wide)]):
        with torch.no_grad():
            spots = model.spot(*model.extract_feat(model.data_preprocessor.stack(images)))
        expected = model.postprocessor.level_words(spots, 0.3)
        assert expected[0]
        for words, code_points, scores, points in zip(expected, *graph(images), strict=True):
            kept = scores >= 0.3
            assert list(map(spelled, code_points[kept])) == [word.text for word in words]
            assert scores[kept] == pytest.approx([word.score for word in words], abs=1e-3)
            assert points[kept].ravel() == pytest.approx(np.ravel([word.point for word in words]), abs=0.1)
    assert (graph([np.zeros((1, 3, 3), np.uint8)])[1] < 0.3).all()
