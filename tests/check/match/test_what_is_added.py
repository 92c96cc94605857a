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
    for task in ("and tips.json (checked against tips.json v2)", "(and add them to tips.json)"):
        assert judged(f"Write src/toast.ts {task}").finding == "partial"


def test_a_tool_that_is_said_to_be_configured(judged, screen):
    assert judged("Vitest configured in Vite").finding == "missing"
    manifest = '{"devDependencies": {"vitest": "3"}, "scripts": {"test": "vitest"}}'
    screen.write({"package.json": manifest})
    assert judged("Vitest configured in Vite").finding == "delivered"


def test_an_entry_that_is_nowhere_is_missing(judged, service):
    service.write({".env.example": "PORT=1\n"})
    assert judged("Add `DRONE_KEY` to .env.example").finding == "missing"


def test_branding_is_seen_on_a_screen_and_not_spelt(judged, screen):
    task = "Add product branding in src/components/RecipeList.tsx"
    assert judged(task).finding == "undetermined"
    assert judged("Add branding to recipes").finding != "delivered"


def test_green_is_a_subject_unless_it_is_a_phase(judged, service):
    case = "from depot.services import tariffs\ndef test_it():\n    assert tariffs.quote_postage(1)"
    service.write({"tests/test_tariffs.py": case})
    assert judged("Write tests for green screen").finding == "missing"
    assert judged("Write tests (GREEN)").finding == "delivered"


def test_a_choice_of_form_is_not_lacking(judged, service):
    task = "Implement middleware or decorator for postage surcharge by weight"
    assert "decorator" not in judged(task).reason


@pytest.mark.parametrize(("steps", "finding"), [(4, "undetermined"), (1, "partial")])
def test_one_idle_method_among_many_steps(judged, service, steps, finding):
    rest = ["定义数据访问方法", "定义模型结构体", "定义错误类型"][: steps - 1]
    task = "\n".join(["定义 Repository 接口", "添加 restore_parcel 方法", *rest])
    assert judged(task).finding == finding


@pytest.mark.parametrize(
    ("option", "finding"), [("loadChildren", "delivered"), ("children", "partial")]
)
def test_angular_loads_lazily_without_saying_so(judged, screen, option, finding):
    code = f"export const showToast = (text) => alert({{ {option}: () => text }});"
    screen.write({"src/toast.ts": code})
    assert judged("Create src/toast.ts with lazy loading").finding == finding
