"""Lines that say when a step is done name no subject to look for."""

import pytest

TEST = """
    from depot.services.tariffs import quote_postage

    def test_postage_grows_with_weight():
        assert quote_postage(2) == 6
"""


@pytest.mark.parametrize(
    "line", ["Tests passing (GREEN)", "Git initialized on main", "`openspec archive add-login`"]
)
def test_the_outcome_of_a_command_is_not_code(service, judged, line):
    assert judged(line).finding == "not_code"


@pytest.mark.parametrize("line", ["Tests written first (RED)", "Add unit tests for uncovered code"])
def test_how_tests_came_about_is_not_their_subject(service, judged, line):
    assert judged(line).finding == "missing"
    service.write({"tests/test_tariffs.py": TEST})
    assert judged(line).finding == "delivered"
