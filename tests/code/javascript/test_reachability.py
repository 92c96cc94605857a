import pytest

JOB = {"src/job.js": "export function run() { work() }\n"}
APP = {"package.json": '{"scripts": {"start": "node src/main.js"}}', "src/main.js": "serve()"}


@pytest.mark.parametrize(
    "start",
    [
        {"package.json": '{"scripts": {"start": "nodemon --inspect src/job"}}'},
        {"package.json": '{"bin": {"job": "dist/job.js"}}'},
        {"index.html": '<script type="module" src="/src/job.js"></script>'},
        {"serverless.yml": "functions:\n  job:\n    handler: src/job.run"},
        {"bin/www": "#!/usr/bin/env node\nrequire('../src/job').run()"},
        {"src/Page.svelte": "<script>import { run } from './job'</script>"},
        {"vite.config.js": "export default { build: { rollupOptions: { input: 'src/job.js' } } }"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_entry_points(read, start):
    assert read(APP | JOB | start).dead == set()


@pytest.mark.parametrize(
    "mention",
    [
        {"src/job.test.js": "import { run } from './job'; test('runs', () => run())"},
        {"src/job.stories.js": "import { run } from './job'; export default { render: run }"},
        {"src/main.js": "import { run } from './job'; log('run()') // run()"},
        {"src/main.js": "export { run } from './job'"},
        {"vite.config.js": "export default { output: { manualChunks: { a: ['./src/job.js'] } } }"},
        {"audit.html": "<h1>Audit</h1><td>src/job.js</td><a href='src/job.js'>run()</a>"},
        {"audit.html": "<pre>import { run } from './src/job.js'</pre>"},
        {"index.html": '<!-- <script type="module" src="/src/job.js"></script> -->'},
        {"index.html": "<!-- <script>import { run } from './src/job.js'</script> -->"},
        {"serverless.yml": "functions:\n  job:\n    # handler: src/job.run"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_mention_is_no_use(read, mention):
    assert read(APP | JOB | mention).dead == {"run"}


def test_a_method_runs_when_its_class_does_and_its_name_is_used(read):
    main = """
        import { Transport } from "winston"
        class Cart {
          constructor() { this.#count() }
          #count() { return work() }
          total() { return work() }
          discount() { return work() }
          toJSON() { return work() }
        }
        class Wishlist { clear() { work() } }
        class Mail extends Transport { log(entry) { send(entry) } }
        new Cart()
          .total()
        start(new Mail(), cache.clear())
    """
    assert read({"main.js": main}).dead == {"discount", "Wishlist", "clear"}


@pytest.mark.parametrize(("use", "dead"), [("api.list()", {"remove"}), ("provide(api)", set())])
def test_an_object_that_is_handed_on_may_have_any_method_called(read, use, dead):
    api = "export const api = { list() { return get() }, remove: (id) => del(id) }"
    assert read({"api.js": api, "main.js": f"import {{ api }} from './api'; {use}"}).dead == dead


def test_the_public_api_of_a_library_is_in_use(read):
    reading = read(
        {
            "package.json": '{"name": "units", "exports": "./dist/index.js"}',
            "src/index.ts": "export { Length } from './length'",
            "src/length.ts": """
                export class Length {
                  metres() { return work() }
                  private unused() { return work() }
                }
                export function hidden() { return work() }
            """,
        }
    )
    assert reading.dead == {"unused", "hidden"}


def test_browser_scripts_share_their_names_with_the_page(read):
    reading = read(
        {
            "index.html": '<script src="a.js"></script><button onclick="save()">spare</button>',
            "a.js": "function save() { store() }\nfunction spare() { work() }",
            "b.js": "function store() { work() }",
        }
    )
    assert reading.dead == {"spare"}
