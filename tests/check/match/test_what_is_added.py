"""A file that was there from the start must show what a task adds to it, and need show no more."""

import pytest


@pytest.mark.parametrize(
    ("packages", "finding"), [('"parcel_service"', "delivered"), ('"other"', "undetermined")]
)
def test_an_entry_must_be_in_the_settings_that_are_named(judged, service, packages, finding):
    service.write({"build.toml": f"packages = [{packages}]\n"})
    assert judged("Add `parcel_service` as an entry in build.toml").finding == finding


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("The depot doors open at six.", "delivered"),
        ("A depot opens at six.\nShut the doors behind you.", "undetermined"),
    ],
)
def test_a_document_must_put_the_words_together(judged, service, text, finding):
    service.write({"NOTES.md": f"# Notes for helpers\n\n{text}\n"})
    assert judged("Update NOTES.md with depot doors documentation").finding == finding


@pytest.mark.parametrize(("name", "finding"), [("Tariff", "delivered"), ("Fleet", "undetermined")])
def test_a_document_must_name_what_it_is_about(judged, service, name, finding):
    service.write(
        {"README.md": f"# Depot\n\n## Restarting the {name} daemon\n\nDrain the queue.\n"}
    )
    assert judged("Document restarting of the Tariff daemon queue").finding == finding


@pytest.mark.parametrize(
    ("label", "finding"), [("停用 啟用 食材", "delivered"), ("食材 名稱", "undetermined")]
)
def test_an_addition_in_chinese_must_leave_its_words(judged, screen, label, finding):
    view = f"export const Settings = ({{ go }}) => <button onClick={{go}}>{label}</button>;"
    screen.write({"src/components/Settings.tsx": view})
    assert judged("新增停用/啟用食材功能於 src/components/Settings.tsx").finding == finding


@pytest.mark.parametrize(
    ("feature", "finding"), [("avatar cropping", "undetermined"), ("metric units", "partial")]
)
def test_a_note_on_another_feature_of_a_long_function(judged, screen, feature, finding):
    rows = "\n".join(f"    <Row onChange={{save}} at={{{n}}} />" for n in range(100))
    view = f"""export function Settings({{ save }}) {{
  // TODO: implement {feature}
  return <form>
{rows}
  </form>;
}}"""
    screen.write({"src/components/Settings.tsx": view})
    assert judged("Create `Settings` with metric units").finding == finding


def test_a_file_of_data_in_brackets_is_not_to_be_made(judged, screen):
    assert judged("Write src/toast.ts (shows notes.json + tips.json)").finding == "delivered"
    assert judged("Write src/toast.ts and tips.json").finding == "partial"


def test_a_tool_that_is_said_to_be_configured(judged, screen):
    assert judged("Vitest configured in Vite").finding == "missing"
    manifest = '{"devDependencies": {"vitest": "3"}, "scripts": {"test": "vitest"}}'
    screen.write({"package.json": manifest})
    assert judged("Vitest configured in Vite").finding == "delivered"
