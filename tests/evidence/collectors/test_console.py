import pytest

from observations import Collector


@pytest.fixture
def console(browser_scene):
    return Collector("console", browser_scene, viewport={"width": 400, "height": 300})


def running(script):
    return f"<p>Shelf</p><script>{script}</script>"


def test_logs_warnings_and_a_missing_favicon_are_not_errors(console, web):
    page = "<img src=/favicon.ico>" + running("console.log('hi'); console.warn('old')")
    seen = console.passes(url=web.serve(page))
    assert seen.summary.endswith("logged 0 errors and 1 warning; expected at most 0 errors")
    seen = console.fails(url=web.url, max_warnings=0)
    assert seen.summary.endswith("logged 1 warning; expected at most 0; the first: old")


def test_errors_exceptions_rejections_and_missing_files_are_counted(console, web):
    script = "console.error('bad'); console.assert(false); Promise.reject(Error('no')); null.x"
    url = web.serve(running(script) + "<img src=/logo.png>")
    seen = console.fails(url=url, max_errors=4)
    assert "logged 5 errors; expected at most 4" in seen.summary
    assert seen.data["exceptions"] == 2
    assert {"level": "exception", "text": "Uncaught Error: no"} in seen.data["messages"]
    console.passes(url=url, max_errors=4, ignore=["logo.png"])


def test_a_flood_is_counted_and_not_kept(console, web):
    seen = console.fails(url=web.serve(running("for (let i = 0; i < 200; i++) console.error(i)")))
    assert (seen.data["errors"], len(seen.data["messages"])) == (200, 10)


def test_a_quiet_console_does_not_excuse_a_blank_page(console, web, impatient):
    assert "is blank" in console.fails(url=web.serve("<div id=root></div>")).summary


def test_a_page_whose_scripts_are_out_of_reach_is_not_run(console, web, closed_port):
    url = web.serve(f"<p>Shelf<script src=http://127.0.0.1:{closed_port}/app.js></script>")
    console.cannot_run("app.js.*ERR_CONNECTION_REFUSED.*out of reach", url=url)


def test_an_app_that_is_not_there_is_not_run(console, web, closed_port, impatient):
    nowhere = f"http://127.0.0.1:{closed_port}/"
    console.cannot_run("ERR_CONNECTION_REFUSED", url=nowhere)
    console.cannot_run(
        "could not be opened|out of reach", url=web.serve(running(f"location = '{nowhere}'"))
    )


def test_a_page_that_hangs_is_not_run_and_the_browser_goes_on(console, web):
    spinning = web.serve(running("onload = () => setTimeout(() => { for (;;); })"))
    console.cannot_run("did not finish loading in 1.5 s", url=spinning, timeout=1.5)
    dripping = web.route(lambda request: request.drip(b"HTTP/1.0 200 OK\r\n\r\n"))
    console.cannot_run("did not finish loading", url=dripping, timeout=1)
    flooding = web.serve(running("for (;;) console.error('again')"))
    console.cannot_run("did not finish loading", url=flooding, timeout=2)
    console.passes(url=web.serve("<p>Shelf"))
    Collector("health_check", console.scene).passes(url=web.url)
