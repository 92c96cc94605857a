import pytest

pytestmark = pytest.mark.usefixtures("screen")


@pytest.mark.parametrize(
    ("task", "finding", "file"),
    [
        ("Create the recipe list component", "delivered", "RecipeList.tsx"),
        ("Add a confirmation dialog before recipe deletion", "delivered", "RecipeList.tsx"),
        ("Create the pantry form\nSave an ingredient's quantity", "unreachable", "PantryForm.tsx"),
        ("Add a save button to PantryForm", "unreachable", "PantryForm.tsx"),
        ("Create the settings page", "stub", "Settings.tsx"),
        ("实现食谱列表\n按名称搜索", "delivered", "RecipeList.tsx"),
        ("实现库存表单\n登记食材数量", "unreachable", "PantryForm.tsx"),
    ],
)
def test_work_is_found_by_its_words(judged, task, finding, file):
    judgement = judged(task)
    assert judgement.finding == finding, judgement.reason
    assert judgement.citations[0].location.path.endswith(file)


@pytest.mark.parametrize(
    "task",
    [
        "Add pagination to the recipe list",
        "Implement debounced search",
        "Add a nutrition chart",
        "Implement the barcode scanner",
        "Wire up the `/api/recipes/import` route",
        "Implement meal planning\nDrag meals onto a calendar\nPrint the shopping week",
    ],
)
def test_scattered_words_and_reports_deliver_nothing(judged, task):
    assert judged(task).finding == "missing"


@pytest.mark.parametrize(
    "task",
    [
        "Skapa inköpslista för veckan",
        "Implementar el carrito de compras",
        "实现购物清单",
        "Improve readability",
        "Update the component interface with TypeScript types",
    ],
)
def test_it_abstains_when_absent_words_mean_nothing(judged, task):
    assert judged(task).finding == "undetermined"


def test_a_task_for_one_side_is_not_answered_by_the_other(judged, project):
    project.write(
        {
            "frontend/package.json": '{"main": "index.js", "scripts": {"start": "node index.js"}}',
            "frontend/index.js": "function filterCuisine(x) { return x.kind; }\nfilterCuisine();",
            "backend/main.py": "print(open('menu').read())\n",
        }
    )
    assert judged("Frontend: add cuisine filtering").finding == "delivered"
    assert judged("Backend: add cuisine filtering").finding == "missing"


def test_a_file_of_types_is_in_use_though_its_helper_is_not(judged, project):
    types = "export interface Dish { id: string }\nexport function isDish(x) { return x.id; }\n"
    task = "Create the dish types in src/dish.ts"
    project.write({"src/dish.ts": types})
    assert judged(task).finding == "unreachable"
    user = "import type { Dish } from './dish';\nexport const showToast = (d: Dish) => alert(d);"
    project.write({"src/toast.ts": user})
    assert judged(task).finding == "delivered"
