import pytest


@pytest.fixture(autouse=True)
def cargo_package(project):
    project.write({"Cargo.toml": '[package]\nname = "shop"\n'})
