APP = {
    "app/__init__.py": "",
    "app/config.py": """
        class Settings(BaseSettings):
            API_V1_STR: str = "/api/v1"
        settings = Settings()
    """,
    "app/dependencies.py": "async def get_token(x_token: str): return check(x_token)",
    "app/routers/__init__.py": "",
    "app/routers/items.py": """
        from fastapi import APIRouter, Depends
        from ..dependencies import get_token

        router = APIRouter(prefix="/items", dependencies=[Depends(get_token)])

        @router.get("/")
        async def read_items(): return load()

        @router.put("/{item_id}", tags=["custom"])
        async def update_item(item_id: str): return save(item_id)
    """,
}
MAIN = """
from fastapi import APIRouter, FastAPI
from .config import settings
from .routers import items
app = FastAPI()
"""


def test_prefixes_compose_across_routers_and_settings(read):
    main = """
api = APIRouter()
api.include_router(items.router, prefix="/shop")
app.include_router(api, prefix=settings.API_V1_STR)
"""
    reading = read(APP | {"app/main.py": MAIN + main})
    assert reading.served == {
        "GET /api/v1/shop/items": "read_items",
        "PUT /api/v1/shop/items/{item_id}": "update_item",
    }
    assert reading.dead == set()


def test_a_commented_out_mount_serves_nothing(read):
    reading = read(APP | {"app/main.py": MAIN + "# app.include_router(items.router)"})
    assert reading.unserved == {"GET /items", "PUT /items/{item_id}"}
    assert reading.dead >= {"read_items", "update_item", "get_token"}


def test_a_router_that_only_a_test_mounts_serves_nothing(read):
    test = "from app.routers import items\napp = FastAPI()\napp.include_router(items.router)"
    reading = read(APP | {"app/main.py": MAIN, "tests/test_items.py": test})
    assert (reading.served, len(reading.unserved)) == ({}, 2)


def test_other_ways_to_declare_a_route(read):
    main = """
        from fastapi import FastAPI

        @asynccontextmanager
        async def lifespan(app): yield connect()

        app = FastAPI(lifespan=lifespan)
        subapi = FastAPI()

        @subapi.get("/sub")
        def read_sub(): return load()

        @app.websocket("/ws")
        async def talk(websocket): await websocket.accept()

        @app.api_route("/both", methods=["GET", "POST"])
        def both(): return load()

        def ping(): return load()

        app.add_api_route("/ping", ping, methods=["HEAD"])
        app.mount("/subapi", subapi)
    """
    reading = read({"api.py": main})
    assert reading.served == {
        "GET /subapi/sub": "read_sub",
        "ANY /ws": "talk",
        "GET /both": "both",
        "POST /both": "both",
        "HEAD /ping": "ping",
    }
    assert reading.dead == set()


def test_middleware_is_listed_in_source_order(read):
    main = """
app.add_middleware(CORSMiddleware, allow_origins=["*"])
@app.middleware("http")
async def timing(request, call_next): return await call_next(request)
# app.add_middleware(Disabled)
app.add_middleware(GZipMiddleware)
"""
    reading = read({"api.py": MAIN + main})
    assert reading.middleware == ["CORSMiddleware", "timing", "GZipMiddleware"]
