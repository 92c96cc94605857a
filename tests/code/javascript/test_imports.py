import json

import pytest

ES = "export function used() { work() }\nexport function spare() { work() }\n"
COMMON = "function used() { work() }\nfunction spare() { work() }\nmodule.exports = { used, spare }"


@pytest.mark.parametrize(
    "main",
    [
        "import { used, spare } from './tools'; used()",
        "import { used as go } from './tools.js'; go()",
        "import * as tools from './tools'; tools.used()",
        "import * as tools from './tools'; tools?.used()",
        "import * as tools from './tools'; const { used } = tools; used()",
        "import { used } from './tools'; console.log(`${used()} spare()`)",
        "import { used } from './tools'; console.log([...used()])",
        "const { used } = await import('./tools'); used()",
        "const { used, spare } = require('./tools'); used()",
        "const tools = require('./tools'); tools.used()",
        "require('./tools').used()",
    ],
)
@pytest.mark.parametrize("tools", [ES, COMMON], ids=["es", "commonjs"])
def test_each_form_of_import_reaches_only_what_is_named(read, main, tools):
    assert read({"main.ts": main, "tools.ts": tools}).dead == {"spare"}


@pytest.mark.parametrize(
    ("barrel", "use"),
    [
        ("export * from './tools'", "import { used } from './lib'; used()"),
        ("export { used as go, spare } from './tools'", "import { go } from './lib'; go()"),
        ("export { used as default, spare } from './tools'", "import go from './lib'; go()"),
        ("export * as tools from './tools'", "import { tools } from './lib'; tools.used()"),
        (
            "import { used, spare } from './tools'; export { used, spare }",
            "import { used } from './lib'; used()",
        ),
        ("module.exports = { ...require('./tools') }", "require('./lib').used()"),
    ],
)
def test_a_re_export_is_followed_but_is_no_use(read, barrel, use):
    assert read({"main.js": use, "lib/index.js": barrel, "lib/tools.js": ES}).dead == {"spare"}


@pytest.mark.parametrize(
    ("settings", "module"),
    [
        (
            {"tsconfig.json": '{ // ours\n"compilerOptions": {"paths": {"@l/*": ["src/lib/*"]},}}'},
            "@l/tools",
        ),
        (
            {
                "tsconfig.json": '{"extends": "./config/base"}',
                "config/base.json": '{"compilerOptions": {"baseUrl": "../src"}}',
            },
            "lib/tools",
        ),
        ({"package.json": '{"imports": {"#lib/*": "./src/lib/*.js"}}'}, "#lib/tools"),
        (
            {"vite.config.js": "export default {resolve: {alias: {l: resolve(dir, 'src/lib')}}}"},
            "l/tools",
        ),
        ({}, "@/lib/tools"),
    ],
)
def test_aliases(read, settings, module):
    files = {"src/main.ts": f"import {{ used }} from '{module}'; used()", "src/lib/tools.ts": ES}
    assert read(files | settings).dead == {"spare"}


@pytest.mark.parametrize(
    ("manifest", "module"),
    [
        ({"main": "dist/tools.js"}, "@shop/kit"),
        ({"exports": {"./tools": {"import": "./dist/tools.mjs"}}}, "@shop/kit/tools"),
    ],
)
def test_a_workspace_package_is_found_by_the_source_of_its_build(read, manifest, module):
    reading = read(
        {
            "apps/web/package.json": '{"scripts": {"start": "tsx boot.ts"}}',
            "apps/web/boot.ts": f"import {{ used }} from '{module}'; used()",
            "packages/kit/package.json": json.dumps({"name": "@shop/kit", **manifest}),
            "packages/kit/src/tools.ts": ES,
        }
    )
    assert reading.index.links.resolve("apps/web/boot.ts", "used") == (reading.ref("used"),)


@pytest.mark.parametrize(
    "main",
    [
        "load(import.meta.glob('./plugins/*.js'))",
        "load(await import(`./plugins/${name}.js`))",
        "for (const f of readdirSync(join(__dirname, 'plugins'))) require(`./plugins/${f}`)",
        "new Worker(new URL('./plugins/csv.js', import.meta.url))",
    ],
)
def test_modules_that_are_loaded_without_an_import(read, main):
    files = {"main.js": main, "plugins/csv.js": "export function run() { work() }", "tools.js": ES}
    assert read(files).dead == {"used", "spare"}


def test_a_chain_may_break_before_its_dot(read):
    main = "import * as tools from './tools'\ntools\n  .used()"
    assert "used" not in read({"main.js": main, "tools.js": ES}).dead


def test_only_absent_modules_of_the_project_are_broken(read):
    modules = ["react", "./gone", "@/lost", "./logo.svg", "./generated/api", "./tools"]
    main = "".join(f"import '{module}'\n" for module in modules)
    reading = read({"main.js": main, "tools.js": ES, "logo.svg": "<svg/>"})
    assert reading.broken_imports == {"./gone", "@/lost"}


@pytest.mark.parametrize(
    ("settings", "name", "value"),
    [
        ("export const V1 = 25", "V1", "25"),
        ("export const V1 = '/v1' as const", "V1", "/v1"),
        ("const ROOT = '/api'; export const V1 = `${ROOT}/v1`", "V1", "/api/v1"),
        ("const ROOT = '/api'; export const V1 = ROOT + '/v1'", "V1", "/api/v1"),
        ("export const V1 = process.env.PREFIX || '/api'", "V1", "/api"),
        ("export const V1 = { users: '/users' }", "V1.users", "/users"),
        ("export enum V1 { Users = 'users' }", "V1.Users", "users"),
        ("export const V1 = compute()", "V1", None),
        ("export const V1 = '/api/' + compute()", "V1", None),
    ],
)
def test_constants_are_followed_through_imports(read, settings, name, value):
    links = read({"paths.ts": settings, "main.ts": "import { V1 } from './paths'"}).index.links
    assert links.constant("main.ts", name) == value
