import io
import shutil

import pytest
from PIL import Image

from fidelity.evidence.images import open_images
from observations import Collector

PAGE = "<h1>Shelf</h1><div style='width:100px;height:60px;background:{}'></div>"


@pytest.fixture
def screenshot(browser_scene):
    return Collector("screenshot", browser_scene, viewport={"width": 400, "height": 300})


def stored(digest):
    return Image.open(io.BytesIO(open_images().get(digest)))


def test_a_baseline_is_made_by_following_the_remedy_and_then_guards_the_page(
    screenshot, web, scratch_home
):
    check = {"url": web.serve(PAGE.format("navy")), "baseline": "shelf.png"}
    error = screenshot.cannot_run("the baseline shelf.png does not exist", **check)
    (taken,) = (scratch_home / "images").iterdir()
    assert str(taken) in error.remedy
    shutil.copy(taken, screenshot.scene.root / "shelf.png")
    assert screenshot.passes(**check).data["differing_pixels"] == 0

    web.serve(PAGE.format("green"))
    seen = screenshot.fails(**check)
    assert seen.summary.endswith("in 5% of its pixels; expected at most 1%")
    assert (100 * 60, (255, 0, 0)) in stored(seen.data["difference_image"]).getcolors(10_000)
    screenshot.passes(**check | {"baseline": f"sha256:{taken.stem}", "max_difference": 5})

    seen = screenshot.fails(**check, viewport={"width": 500, "height": 300})
    assert "is 500×300 pixels; expected 400×300" in seen.summary


def test_a_page_of_which_nothing_is_expected_proves_nothing(screenshot, web):
    seen = screenshot.is_inconclusive(url=web.serve("<p style='height:900px'>Hi"), full_page=True)
    assert "nothing says what it should show" in seen.summary
    assert stored(seen.data["image"]).height > 900


def test_text_that_a_script_adds_later_is_waited_for(screenshot, web):
    script = "setTimeout(() => document.body.append('3 ' + 'books'), 900)"
    screenshot.passes(url=web.serve(f"<p>Loading</p><script>{script}</script>"), text="3 books")


@pytest.mark.parametrize(
    ("page", "status", "fault"),
    [
        ("<p>Shelf", 500, "answered 500"),
        ("", 404, "answered 404"),
        ("<script>location = '/gone'</script>", 200, "/gone, answered 404"),
        ("<body style='background:linear-gradient(red,blue)'><div id=root>", 200, "is blank"),
        ("<p style='color:white'>Shelf", 200, "is blank"),
        ("<p>Hello<p hidden>Shelf", 200, 'does not show the expected text "Shelf"'),
    ],
)
def test_an_error_a_blank_or_another_page_fails(screenshot, web, impatient, page, status, fault):
    assert fault in screenshot.fails(url=web.serve(page, status), text="Shelf").summary


def test_a_login_in_the_url_is_used_and_never_shown(screenshot, web):
    def guarded(request):
        is_known = request.headers["authorization"] == "Basic YW5uOmh1bnRlcjI="
        request.reply("<p>Inside", 200 if is_known else 401, {"www-authenticate": "Basic"})

    seen = screenshot.passes(url=web.route(guarded).replace("//", "//ann:hunter2@"), text="Inside")
    assert "hunter2" not in repr(seen)


def test_a_page_over_the_limit_is_not_photographed(screenshot, web):
    url = web.serve("<p style='height:200000px'>Long")
    screenshot.cannot_run("over 40,000,000 pixels", url=url, full_page=True)
