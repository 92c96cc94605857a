import pytest


@pytest.fixture(autouse=True)
def go_module(project):
    project.write({"go.mod": "module example.com/shop\n\ngo 1.22\n"})
