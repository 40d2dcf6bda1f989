import json

import pytest
from PIL import Image

from deepconvart.evaluation.paper import paired
from deepconvart.evaluation.scores import FeatureExtractor, score
from tests import pictures


def test_the_scores_of_the_photo_and_of_the_painting_themselves(photo, painting):
    extractor = FeatureExtractor(side=96)
    seen = extractor.extract(photo), extractor.extract(painting.resize(photo.size))
    assert score(seen[0], *seen) == pytest.approx((0, 1, 1))
    assert score(seen[1], *seen).style == 0
    assert score(seen[1], *seen).content > 1


def test_no_pair_comes_twice():
    assert len(set(paired(list(range(30)), list(range(30)), 100))) == 100


def test_the_papers_protocol(run, folders, tmp_path):
    status, out, errors = run("evaluate", *folders, "--batches", 2, "--pairs", 1, "-o", "report")
    assert (status, errors) == (0, [])
    record = json.loads((tmp_path / "report/scores.json").read_text())
    assert out[-3:] == record["findings"]
    means = record["means"]
    assert len(means) == 4
    assert all(0.1 < row["style"] < 1 and len(record["pairs"][name]) == 2 for name, row in means.items())
    assert abs(means["DeepConvArt 1"]["ssim"] - means["DeepConvArt 1, no whitening"]["ssim"]) > 0.003
    assert Image.open(tmp_path / "report/contact-sheet.jpg").width == 6 * 320
    assert Image.open(tmp_path / "report/batches.png").size == (800, 450)


def test_ustyles_protocol(run, tmp_path):
    (tmp_path / "sea").mkdir()
    pictures.underwater(pictures.BLUE_WATER).save("sea/blue.png")
    assert "one of green" in run("evaluate", "--underwater", "sea", "-o", "report").errors[0]
    pictures.underwater(pictures.GREEN_WATER).save("sea/green.png")
    assert run("evaluate", "--underwater", "sea", "--pairs", 1, "-o", "report").status == 0
    means = json.loads((tmp_path / "report/scores.json").read_text())["means"]
    deep, plain = means["Blue to green, with depth"], means["Blue to green, without"]
    assert deep["closed"] > 0.7
    assert 0 < deep["lpips"] < plain["lpips"] < 1
    assert deep["near change"] < plain["near change"]
