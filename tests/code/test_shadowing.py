"""A route that an earlier one always catches."""

import pytest

ANSWER = "(req, res) => res.json(find(req))"
BY_ID = f"app.get('/jobs/:id', auth, {ANSWER})"
STATS = f"app.get('/jobs/stats', {ANSWER})"


def caught(reading):
    return {str(s): s.caught_by[0] for s in reading.index.surfaces if s.caught_by}


def by_id(handler):
    return f"app.get('/jobs/:id', {handler})"


@pytest.fixture
def express(read):
    def express(*lines, framework="express", show=ANSWER):
        head = (
            f"import make from '{framework}'\nimport {{ show }} from './show'\nlet app = express()"
        )
        main = "\n".join([head, *lines, "app.listen(1)"])
        return caught(read({"index.ts": main, "show.ts": f"export const show = {show}"}))

    return express


@pytest.mark.parametrize(
    ("earlier", "pattern"),
    [
        (BY_ID, "/jobs/:id"),
        (by_id("show"), "/jobs/:id"),
        (by_id("(req, res, next) => { try { go(req) } catch (e) { next(e) } }"), "/jobs/:id"),
        (by_id("wrap(async (req: Request<{ id: string }, A>, res: B) => go(req))"), "/jobs/:id"),
        (f"app.route('/:kind/:id').put({ANSWER}).get({ANSWER})", "/:kind/:id"),
        (f"app.get('*', {ANSWER})", "*"),
    ],
)
def test_express_gives_a_request_to_the_first_route_that_fits(express, earlier, pattern):
    assert express(earlier, STATS) == {"GET /jobs/stats": pattern}
    assert express(STATS, earlier) == {}


@pytest.mark.parametrize(
    "earlier",
    [
        BY_ID.replace("get", "put"),
        BY_ID.replace(":id", r":id(\\d+)"),
        BY_ID.replace(":id", ":id/logs"),
        f"if (legacy) {{ {BY_ID} }}",
        f"{BY_ID}\napp = express()",
        by_id("(req, res, next) => isId(req) ? go(req) : next()"),
        by_id("(req, res, pass) => go(req, pass)"),
        by_id("(...given) => go(given)"),
        by_id("(req, res) => req.params.id === 'stats' ? stats(res) : go(req)"),
        by_id("unknown"),
        f"const auth = (req, res, next) => next('route')\n{BY_ID}",
    ],
)
def test_a_request_may_get_past_the_earlier_route(express, earlier):
    assert express(earlier, STATS) == {}


def test_a_handler_in_another_file_may_pass_a_request_on(express):
    assert express(by_id("show"), STATS, show="(req, res, next) => { next() }") == {}


def test_fastify_puts_fixed_paths_first(express):
    assert express(BY_ID, STATS, framework="fastify") == {}


@pytest.mark.parametrize(
    ("maker", "earlier", "later", "is_caught"),
    [
        ("FastAPI", "/jobs/{id}", "/jobs/stats", True),
        ("FastAPI", "/{rest:path}", "/jobs/stats", True),
        ("FastAPI", "/jobs/{id}/{part}", "/jobs/{job}/logs", True),
        ("FastAPI", "/jobs/{id:int}", "/jobs/stats", False),
        ("FastAPI", "/jobs/{id}", "/jobs/stats/", False),
        ("FastAPI", "/jobs/{id}/logs", "/jobs/stats/{part}", False),
        ("Flask", "/jobs/<id>", "/jobs/stats", False),
    ],
)
def test_fastapi_matches_in_order_whatever_the_annotation(read, maker, earlier, later, is_caught):
    main = f"""
        from {maker.lower()} import {maker}
        app = {maker}()
        @app.get("{earlier}")
        def one(id: int):
            return find(id)
        @app.get("{later}")
        def other():
            return count()
    """
    assert caught(read({"main.py": main})) == ({f"GET {later}": earlier} if is_caught else {})
