import pytest

from observations import Collector


@pytest.fixture
def health(scene):
    return Collector("health_check", scene)


def test_only_a_service_that_answers_as_expected_is_well(health, web):
    health.passes(url=web.serve({"status": "UP"}), expect={"body": {"status": "UP"}})
    health.fails(url=web.serve({"status": "DOWN"}), expect={"body": {"status": "UP"}})
    assert health.fails(url=web.serve("", 503)).summary.endswith("503; expected any 2xx")


def test_a_service_that_is_not_there_is_not_run(health, closed_port, silent_port):
    health.cannot_run("nothing is listening", url=f"http://127.0.0.1:{closed_port}")
    health.cannot_run("in 0.2 s", url=f"http://127.0.0.1:{silent_port}", timeout=0.2)
