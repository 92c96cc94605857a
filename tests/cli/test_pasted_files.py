import pytest

YAML = "deliverables:\n  - key: a\n    description: Add a cart\n"
TOML = "[scoring]\nceiling = 50\n"


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("brief.yaml", f"```yaml\n{YAML}```\n", "Remove the ``` lines"),
        ("brief.yaml", YAML.replace("key: ", "key:\u00a0"), "Line 2 has a no-break space"),
        ("brief.yaml", YAML.replace("    ", "\t") + "# \u00a0\n", "Indent with spaces"),
        ("fidelity.toml", f"```toml\n{TOML}```\n", "Remove the ``` lines"),
        ("fidelity.toml", TOML.replace("= ", "=\u00a0"), "Line 2 has a no-break space"),
        ("fidelity.toml", TOML.replace("\n", "\r"), "bare carriage return"),
    ],
)
def test_a_slip_of_pasting_is_named(project, fidelity, name, text, remedy):
    project.write({"brief.yaml": YAML})
    (project.root / name).write_bytes(text.encode())
    assert remedy in fidelity.json("check", "--spec", "brief.yaml", status=2)["error"]["remedy"]
