import hashlib
import sys

import pytest

from daemons import s3_server
from fidelity.evidence.images import open_images
from fidelity.model.errors import CannotRunError

PNG = b"\x89PNG and so on"
DIGEST = hashlib.sha256(PNG).hexdigest()


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    (folder / "shots").mkdir()
    with s3_server(folder) as variables:
        yield folder, variables


@pytest.fixture
def bucket(s3, monkeypatch):
    folder, variables = s3
    for name, value in (variables | {"FIDELITY_IMAGES": "s3://shots/team/shop/"}).items():
        monkeypatch.setenv(name, value)
    return folder / "shots/team/shop"


@pytest.fixture
def home_folder(scratch_home):
    return scratch_home / "images"


@pytest.fixture
def chosen_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FIDELITY_IMAGES", str(tmp_path / "a/b"))
    return tmp_path / "a/b"


@pytest.mark.parametrize("place", ["home_folder", "chosen_folder", "bucket"])
def test_an_image_is_kept_under_its_hash_and_a_changed_one_is_refused(request, place):
    file = request.getfixturevalue(place) / f"{DIGEST}.png"
    images = open_images()
    assert images.put(PNG) == images.put(PNG) == DIGEST
    assert file.read_bytes() == images.get(DIGEST) == PNG
    file.write_bytes(PNG.upper())
    with pytest.raises(CannotRunError, match="has changed since it was stored"):
        images.get(DIGEST)
    with pytest.raises(CannotRunError, match="cannot be read"):
        images.get("0" * 64)
    with pytest.raises(CannotRunError, match="not an image's hash"):
        images.get(f"../{DIGEST}")


def test_a_store_that_refuses_the_login_says_so(bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(CannotRunError, match=r"s3://shots/team/shop/.*SignatureDoesNotMatch"):
        open_images().put(PNG)
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(CannotRunError, match="credentials"):
        open_images().put(PNG)


def test_a_store_that_is_not_there_says_so(bucket, monkeypatch, closed_port):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed_port}")
    with pytest.raises(CannotRunError, match="Could not connect"):
        open_images().put(PNG)


def test_without_the_extra_it_says_so(bucket, monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(CannotRunError, match="boto3 is not installed"):
        open_images().put(PNG)


def test_a_place_that_cannot_hold_images_is_refused(home_folder, monkeypatch):
    home_folder.touch()
    with pytest.raises(CannotRunError, match="cannot be written"):
        open_images().put(PNG)
    monkeypatch.setenv("FIDELITY_IMAGES", "gs://shots")
    with pytest.raises(CannotRunError, match="neither a folder nor"):
        open_images()
