GO_MOD = {"go.mod": "module shop\n\ngo 1.22\n"}


def test_a_go_type_that_embeds_a_librarys_through_the_projects_own_is_called_by_it(project):
    files = {
        "main.go": """
            package main
            func main() { serve(&Join{}, &Plain{}) }
        """,
        "base.go": 'package main\nimport "example.com/wire"\ntype Base struct{ wire.Router }\n',
        "join.go": """
            package main
            type Join struct{ Base }
            func (j *Join) Handle() { admit() }
            func admit() { println(1) }
            type Plain struct{}
            func (p *Plain) Spare() { println(2) }
        """,
    }
    assert project.write(GO_MOD | files).dead() == {"Spare"}


def test_a_prefix_may_be_built_from_another_files_constant(project):
    files = {
        "base.py": 'API = "/api"\n',
        "version.py": 'from base import API\nV1 = API + "/v1"\n',
        "main.py": """
            from fastapi import APIRouter, FastAPI
            from version import V1
            api = APIRouter(prefix=V1)
            @api.get("/orders")
            def orders(): ...
            server = FastAPI()
            server.include_router(api)
        """,
    }
    assert project.write(files).surfaces() == {"GET /api/v1/orders"}


def test_an_old_copy_of_a_script_starts_nothing(project):
    script = "from tools import {0}\nif __name__ == '__main__':\n    {0}()\n"
    tools = "".join(f"def {name}():\n    print(1)\n" for name in ("current", "former", "dump"))
    scripts = {"app.py": "current", "app_old.py": "former", "db_backup.py": "dump"}
    project.write({"tools.py": tools} | {path: script.format(f) for path, f in scripts.items()})
    assert project.dead() == {"former"}
