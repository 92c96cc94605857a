import pytest

PAGE = '<script src="https://cdn.example/main.js"></script><script src="/js/menu.js"></script>'
SITE = {
    "site/index.html": PAGE,
    "site/js/menu.js": "document.body.append(menu())",
    "site/js/parts/clock.js": "function tick() { document.title = now() }\nsetInterval(tick, 9)",
}


def tag(source):
    return {"site/about.html": f'<script src="{source}"></script>'}


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"site/about.html": '<!-- <script src="js/parts/clock.js"></script> -->'},
        {"README.md": "`clock.js` shows the time."},
        {"site/test-clock.html": '<script src="js/parts/clock.js"></script>'},
        {"docs/js/parts/clock.js": "// clock.js\nwindow.shown = true"},
        {"site/js/menu.js": "if (window.tick) document.body.append(tick())"},
        {"site/about.html": '<button onclick="tick()">'},
        {"test-syntax.js": "check('site/js/parts/clock.js')"},
    ],
    ids=["alone", "commented out", "documented", "tried", "copied", "used", "clicked", "checked"],
)
def test_a_script_that_no_page_loads_does_not_run(read, files):
    assert read(SITE | files).dead == {"tick"}


@pytest.mark.parametrize(
    "files",
    [
        tag("js/parts/clock.js?v=2"),
        tag("js/parts/clock.min.js"),
        tag("js/parts/{{ part }}.js"),
        tag("<%= script %>"),
        tag("dist/bundle.js"),
        {"site/js/menu.js": "document.head.append(document.createElement('script'))"},
        {"site/js/main.js": "import './parts/clock'; tick()"},
        {"build.sh": "cat site/js/parts/clock.js >> out.js"},
        {"forms.py": "class Media:\n    js = ['js/parts/clock.js']"},
        {"site/index.html": "<h1>No page loads any script</h1>"},
        {"site/index.html": '<script src="a/b.js"></script>', "site/a/b.js": "document.open()"},
        {"site/js/parts/clock.js": "function tick() { process.stdout.write(now()) }\ntick()"},
    ],
)
def test_a_script_that_may_be_loaded_or_run_by_itself_does(read, files):
    assert "tick" not in read(SITE | files).dead
