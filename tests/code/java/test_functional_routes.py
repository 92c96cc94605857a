import pytest

from fidelity.code.facts import Body

ROUTES = """
package shop;
@Configuration class Routes {{
    static final String PETS = "/pets";
    @Bean RouterFunction<ServerResponse> routes(PetHandler pets) {{ return {}; }}
    RouterFunction<ServerResponse> more() {{ return route().PUT("/more", this::own).build(); }}
    ServerResponse own(ServerRequest request) {{ return save(request); }}
}}
"""
HANDLERS = """
package shop;
@Component class PetHandler { ServerResponse show(ServerRequest r) { return find(r); } }
@Component class VetHandler { ServerResponse show(ServerRequest r) { return find(r); } }
"""


@pytest.fixture
def routed(read):
    return lambda routes: read({"Routes.java": ROUTES.format(routes), "PetHandler.java": HANDLERS})


@pytest.mark.parametrize(
    ("routes", "served"),
    [
        ('route().GET("/a", accept(JSON), pets::show).POST(PETS, pets::show)', "GET /a,POST /pets"),
        ('route(GET("/a").and(accept(JSON)), pets::show)', "GET /a"),
        ('route(RequestPredicates.GET("/a").or(PUT("/b")), pets::show)', "GET /a,PUT /b"),
        ('route(method(HttpMethod.PUT).and(path("/a")), pets::show)', "PUT /a"),
        ('route().path("/a", b -> b.nest(accept(JSON), c -> c.GET(pets::show)))', "GET /a"),
        (
            'nest(path("/a"), route(GET("/{id}"), pets::show)).andRoute(PUT("/b"), pets::show)',
            "GET /a/{id},PUT /b",
        ),
    ],
)
def test_routes_compose_and_one_that_is_no_bean_is_not_served(routed, routes, served):
    reading = routed(routes)
    assert reading.served == dict.fromkeys(served.split(","), "show")
    assert reading.unserved == {"PUT /more"}
    assert {h for s in reading.index.surfaces if s.live for h in s.handlers} <= reading.index.live


@pytest.mark.parametrize("routes", ['route().path("/a", this::more)', 'nest(path("/a"), more())'])
def test_a_nest_may_take_its_routes_from_another_method(routed, routes):
    assert routed(routes).served == {"PUT /a/more": "own"}


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("ok().body(rows.findAll())", Body.REAL),
        ("{ throw new UnsupportedOperationException(); }", Body.NOT_IMPLEMENTED),
    ],
)
def test_a_lambda_is_the_handler(routed, body, kind):
    index = routed(f'route().GET("/a", request -> {body})').index
    ((handler,),) = [surface.handlers for surface in index.surfaces if surface.live]
    assert index.symbol(handler).body is kind
