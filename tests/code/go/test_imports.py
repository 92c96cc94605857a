import pytest

TOOLS = "package tools\nfunc Used() { work() }\nfunc Spare() { work() }\n"


def program(imports, body):
    return f"package main\nimport {imports}\nfunc main() {{ {body} }}\n"


@pytest.mark.parametrize(
    ("folder", "alias", "call"),
    [
        ("tools", "", "tools.Used()"),
        ("tools", "t", "t.Used()"),
        ("tools", ".", "Used()"),
        ("tools", "", "tools.\n\tUsed()"),
        ("tools/v2", "", "tools.Used()"),
        ("go-kit", "", "tools.Used()"),
    ],
)
def test_each_form_of_import_reaches_only_what_is_named(read, folder, alias, call):
    main = program(f'{alias} "example.com/shop/{folder}"', call)
    assert read({"main.go": main, f"{folder}/tools.go": TOOLS}).dead == {"Spare"}


def test_a_blank_import_runs_init_in_every_file(read):
    main = program('_ "example.com/shop/tools"', "")
    files = {"tools/tools.go": TOOLS, "tools/init.go": "package tools\nfunc init() { Used() }"}
    assert read(files | {"main.go": main}).dead == {"Spare"}


def test_a_re_export_is_followed_but_is_no_use(read):
    facade = """
        package facade
        import "example.com/shop/tools"
        var Go = tools.Used
        var Other = tools.Spare
    """
    main = program('"example.com/shop/facade"', "facade.Go()")
    reading = read({"main.go": main, "facade/facade.go": facade, "tools/tools.go": TOOLS})
    assert reading.dead == {"Other", "Spare"}


def test_the_modules_of_a_workspace_import_each_other(read):
    reading = read(
        {
            "api/go.mod": "module example.com/api",
            "api/main.go": program('"example.com/kit/internal/tools"', "tools.Used()"),
            "libs/kit/go.mod": "module example.com/kit",
            "libs/kit/internal/tools/tools.go": TOOLS,
        }
    )
    assert reading.dead == {"Spare"}


def test_only_absent_packages_of_the_project_are_broken(read):
    main = program('("fmt"; "github.com/x/y"; "example.com/shop/gone")', "")
    assert read({"main.go": main}).broken_imports == {"example.com/shop/gone"}


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("const V1 = 25", "25"),
        ("var V1 string = `/v1`", "/v1"),
        ('const (\n\troot = "/api"\n\tV1 = root + "/v1"\n)', "/api/v1"),
        ('var V1 = "/api" + compute()', None),
    ],
)
def test_constants_are_followed_through_imports(read, declared, value):
    main = program('"example.com/shop/paths"', "")
    links = read({"main.go": main, "paths/paths.go": f"package paths\n{declared}\n"}).index.links
    assert links.constant("main.go", "paths.V1") == value
