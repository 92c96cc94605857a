import pytest
from PIL import Image, ImageDraw

from fidelity.evidence.collectors import pixels
from fidelity.model import limits
from fidelity.model.errors import CannotRunError


def disc(scale):
    image = Image.new("RGB", (100 * scale, 100 * scale), "white")
    ImageDraw.Draw(image).ellipse([edge * scale for edge in (20, 20, 80, 80)], fill="black")
    return image.reduce(scale)


def test_smoothed_edges_are_no_difference():
    assert disc(2).tobytes() != disc(8).tobytes()
    assert pixels.compare(disc(2), disc(8)).pixels == 0


def test_a_hairline_is_a_difference_whether_it_came_or_went():
    lined = disc(1)
    ImageDraw.Draw(lined).line((0, 0, 99, 0), fill="blue")
    assert pixels.compare(lined, disc(1)).percent == pixels.compare(disc(1), lined).percent == 1


@pytest.mark.parametrize(("blue", "percent"), [(110, 0), (130, 100)])
def test_only_a_faint_change_of_shade_is_overlooked(blue, percent):
    new, old = (Image.new("RGB", (9, 9), (0, 0, level)) for level in (blue, 100))
    assert pixels.compare(new, old).percent == percent


def test_a_baseline_that_is_no_image_or_too_large_is_refused(tmp_path, monkeypatch):
    disc(1).save(file := tmp_path / "a.png")
    for content in (b"version 1", file.read_bytes()[:100]):
        with pytest.raises(CannotRunError, match="cannot be read as an image"):
            pixels.read(content, "it")
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 9_999)
    with pytest.raises(CannotRunError, match="over 9,999 pixels"):
        pixels.read(file, "it")
