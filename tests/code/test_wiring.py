"""Ways of reaching code. In each project `used` must run, and a spare file beside it must not."""

import json

import pytest

JS = "export function used(x) { return x + 1 }\n"
DEFAULT = "export default function used(x) { return x + 1 }\n"
PY = "def used(x):\n    return x + 1\n"
GO = "func Used(x int) int { return x + 1 }\n"
RS = "pub fn used(x: i32) -> i32 { x + 1 }\n"
JAVA = "public int used(int x) { return x + 1; }"
SPARES = {
    "javascript": {"src/other/spare.ts": "export function spare(x) { return x }\n"},
    "python": {"other/spare.py": "def spare(x):\n    return x\n"},
    "go": {
        "internal/o/o.go": "package o\nfunc spare(x int) int { return x }\n",
        "go.mod": "module a",
    },
    "rust": {"src/o.rs": "fn spare(x: i32) -> i32 { x }\n"},
    "java": {
        "a/App.java": "package a; class App { public static void main(String[] a) {} }",
        "a/O.java": "package a; class O { int spare(int x) { return x; } }",
    },
}


def app(*needs, **fields):
    document = {"scripts": {"start": "x"}, "dependencies": dict.fromkeys(needs, "1")} | fields
    return {"package.json": json.dumps(document)}


def importing(module, target, settings=None):
    main = f"import {{used}} from '{module}'\nused(1)\n"
    return app() | {"src/main.ts": main, target: JS} | (settings or {})


def loading(main, target, text=DEFAULT):
    return app() | {"src/main.ts": main, target: text}


def vite(alias):
    return {"vite.config.ts": f"export default {{resolve: {{alias: {{{alias}}}}}}}"}


METHOD = "export class Tools { used(x) { return x + 1 } }\n"
JAVASCRIPT = {
    "alias set out of sight": importing("@shared/tax", "src/shared/tax.ts"),
    "alias of another name": importing("@x/tax", "src/shared/tax.ts"),
    "alias in parts": importing("f/a", "src/b/a.ts", vite("f: resolve(__dirname, 'src', 'b')")),
    "alias in a template": importing("f/a", "src/b/a.ts", vite("f: `${__dirname}/src/b`")),
    "module-alias": importing("f/a", "src/b/a.ts", app(_moduleAliases={"f": "src/b"})),
    "imports of built files": importing("#a", "src/b.ts", app(imports={"#a": "./dist/b.js"})),
    "deno": importing("db", "s/b.ts", {"deno.json": '{"imports": {"db": "./s/b.ts"}}'}),
    "file dependency": importing(
        "shared",
        "common/index.js",
        app(dependencies={"shared": "file:common"})
        | {"common/package.json": '{"scripts": {"start": "x"}}'},
    ),
    "auto-imported folder": loading("used(1)", "src/api/a.ts", JS)
    | app("unplugin-auto-import")
    | {"vite.config.ts": "export default {plugins: [AutoImport({dirs: ['src/api']})]}"},
    "table of modules": loading(
        "for (const m of ['./r/a']) app.use('/a', require(m))", "src/r/a.js"
    ),
    "folder given to a loader": loading("loadPlugins(join(__dirname, 'p'))", "src/p/a.ts"),
    "glob for a loader": loading("for (const f of fg('src/p/*.ts')) import(f)", "src/p/a.ts"),
    "glob in a setting": loading("serve({controllers: [__dirname + '/c/*.js']})", "src/c/a.ts"),
    "module of resolvers": loading(
        "import * as all from './r'\nserve(all)", "src/r.ts", "export const Q = {used: (x) => x}"
    ),
    "gateway": loading(
        "import {G} from './g'\nserve(G)",
        "src/g.ts",
        JS + "export class G { handleConnection(x) { used(x) } }",
    ),
    "temporal": loading("start({workflowsPath: require.resolve('./w')})", "src/w.ts", JS),
    "yargs": loading("yargs.commandDir('c')", "src/c/a.ts", JS),
    "drizzle": {"drizzle.config.ts": "export default {schema: './src/s.ts'}", "src/s.ts": JS}
    | app(),
    "sst": {"sst.config.ts": "api.route('GET /', 'fn/a.used')", "fn/a.ts": JS} | app(),
    "wrangler": {"wrangler.jsonc": '{"main": "w/a.ts"}', "w/a.ts": JS} | app(),
    "langgraph": {"langgraph.json": '{"graphs": {"a": "./src/g.ts:used"}}', "src/g.ts": JS} | app(),
    "azure": {"A/function.json": "{}", "A/index.js": DEFAULT} | app(),
    "fresh": {"deno.json": '{"imports": {"fresh": "jsr:f"}}', "routes/a.tsx": DEFAULT},
    "stimulus": {"js/cart_controller.js": DEFAULT} | app("@hotwired/stimulus"),
    "vercel": {"api/a.js": "function used(x) { return x }\nexport const GET = (r) => used(r)"}
    | app(),
    "angular": loading("import {Tools} from './t'\ninject(Tools)", "src/t.ts", METHOD)
    | {"src/a.html": '<a (click)="tools.used(1)"></a>'},
    "computed method": loading(
        "import {Tools} from './t'\nconst t = new Tools()\nt[asked.name](1)", "src/t.ts", METHOD
    ),
    "instance in options": loading(
        "import {Tools} from './t'\nimport limit from 'limit'\nlimit({store: new Tools()})",
        "src/t.ts",
        METHOD,
    ),
}
CLASS = "class Tools:\n    def used(self, x):\n        return x + 1\n"
PYTHON = {
    "hydra": {"conf/a.yaml": "_target_: shop.a.used", "shop/a.py": PY},
    "poe": {"pyproject.toml": '[tool.poe.tasks]\na = {script = "shop.a:used"}', "shop/a.py": PY},
    "python -c": {"run.sh": 'python -c "from shop.a import used"', "shop/a.py": PY},
    "terraform": {"main.tf": 'handler = "a.used"', "src/a.py": PY},
    "lambda image": {"Dockerfile": 'CMD ["a.used"]', "a.py": PY},
    "cloud function": {"deploy.sh": "gcloud functions deploy --entry-point=used", "main.py": PY},
    "by path": {"main.py": "spec_from_file_location(name, path)", "plugins/a.py": PY},
    "pkgutil": {
        "bin/main.py": "from shop import p\npkgutil.iter_modules(p.__path__)",
        "shop/__init__.py": "",
        "shop/p/__init__.py": "",
        "shop/p/a.py": PY,
    },
    "cogs": {"main.py": "bot.load_extension(f'cogs.{name[:-3]}')", "cogs/a.py": PY},
    "streamlit": {"main.py": "st.Page('views/a.py')", "views/a.py": PY},
    "airflow": {"dags/a.py": PY},
    "litestar": {"s/__init__.py": "", "s/web.py": PY + "app = Litestar([used])"},
    "sys.path": {
        "api/main.py": "import sys\nfrom a import used\nused(1)",
        "lib/__init__.py": "",
        "lib/a.py": PY,
    },
    "fire": {"main.py": CLASS + "fire.Fire(Tools)"},
    "getattr": {"main.py": CLASS + "t = Tools()\ngetattr(t, input())(1)"},
}
MAIN = {"cmd/a/main.go": 'package main\nimport "a/views"\nfunc main() { views.Page() }'}
GOLANG = {
    "templ": MAIN
    | {"views/a.templ": "templ Page() { Used(1) }", "views/a.go": f"package views\n{GO}"},
    "mage": MAIN | {"magefile.go": f"package main\n{GO}"},
    "wails": {
        "main.go": 'package main\nimport "wailsapp/wails"\nfunc main() { wails.Run(&A{}) }',
        "app.go": "package main\ntype A struct{}\n" + GO.replace("func", "func (a *A)"),
    },
}
RUST = {
    "include": {"src/main.rs": 'include!("a.rs");\nfn main() { used(1); }', "src/a.rs": RS},
    "linkme": {"src/main.rs": RS + "#[distributed_slice(A)]\nstatic B: F = used;\nfn main() {}"},
    "cdylib": {
        "Cargo.toml": '[package]\nname = "a"\n[lib]\ncrate-type = ["cdylib"]',
        "src/bin/bindgen.rs": "fn main() {}",
        "src/lib.rs": RS,
    },
}
JVM = {
    "own stereotype": {
        "a/Port.java": "package a; interface Port { int go(); }",
        "a/B.java": f"package a; @UseCase class B implements Port {{ B() {{ used(1); }} {JAVA} }}",
        "a/C.java": "package a; @RestController class C { Port port; }",
    },
    "consumer": {"a/B.java": f'package a; @ApplicationScoped class B {{ @Incoming("a") {JAVA} }}'},
    "flyway": {"a/V2__B.java": f"package a; class V2__B extends BaseJavaMigration {{ {JAVA} }}"},
    "provides": {
        "module-info.java": "module a { provides a.Port with a.B; }",
        "a/B.java": f"package a; public class B {{ {JAVA} }}",
    },
    "thymeleaf": {
        "a/B.java": f'package a; @Component("fmt") class B {{ {JAVA} }}',
        "templates/a.html": '<a th:text="${@fmt.used(1)}"></a>',
    },
}
CASES = {
    f"{language}: {name}": SPARES[language] | files
    for language, cases in zip(SPARES, (JAVASCRIPT, PYTHON, GOLANG, RUST, JVM), strict=True)
    for name, files in cases.items()
}


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_code_that_is_wired_in_runs_and_its_neighbour_does_not(read, files):
    reading = read(files)
    assert {"used", "Used"} & {symbol.name for _, symbol in reading.symbols}
    assert reading.dead & {"used", "Used", "spare"} == {"spare"}


@pytest.mark.parametrize(
    "files",
    [
        importing("@mui/tax", "src/tax.ts", app("@mui/tax")),
        importing("fs/promises", "src/fs/promises.ts"),
        loading("import(name)\nfetch(url, {headers: {accept: '*/*'}})", "src/a.ts"),
        loading("log(1)", "src/a.ts") | {"tsup.config.ts": "export default {entry: ['src/**']}"},
    ],
    ids=["a dependency", "Node's own", "a media type", "compiled only"],
)
def test_a_likeness_of_names_starts_nothing(read, files):
    assert "used" in read(files).dead


@pytest.mark.parametrize(
    ("dependency", "path"),
    [
        ("nuxt", "app/components/content/a.ts"),
        ("@react-router/dev", "src/root.tsx"),
        ("@tanstack/router-vite-plugin", "src/routes/a.tsx"),
        ("honox", "app/routes/a.tsx"),
        ("vite-plugin-vue-layouts", "src/layouts/a.ts"),
        ("vite", "middleware.ts"),
        ("vike", "pages/a/+data.ts"),
        ("quasar", "src/boot/a.js"),
        ("@umijs/max", "src/pages/A/index.tsx"),
        ("egg", "app/controller/a.js"),
        ("@adonisjs/core", "start/routes.ts"),
        ("@medusajs/medusa", "src/subscribers/a.ts"),
        ("tsoa", "src/a/cartController.ts"),
        ("@trigger.dev/sdk", "src/trigger/a.ts"),
        ("mastra", "src/mastra/index.ts"),
        ("@raycast/api", "src/a.tsx"),
        ("@11ty/eleventy", "src/_data/a.js"),
    ],
)
def test_a_frameworks_convention_holds_only_where_it_is_installed(read, dependency, path):
    assert "used" in read(app() | {path: DEFAULT}).dead
    assert "used" not in read(app(dependency)).dead


def test_a_computed_require_may_be_middleware(read):
    main = "const app = require('express')()\napp.use(require(chosen))\napp.listen(1)"
    assert read(app("express") | {"index.js": main}).middleware == ["require"]
