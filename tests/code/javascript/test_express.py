import pytest

BIRDS = {
    "routes/birds.js": """
        const express = require("express")
        const controller = require("../controller")
        const router = express.Router()
        router.get("/", (req, res) => { res.send(load()) })
        router.route("/:id").get(controller.show).delete(auth, controller.remove)
        module.exports = router
    """,
    "controller.js": """
        exports.show = (req, res) => res.json(load(req.params.id))
        exports.remove = async (req, res) => res.json(await drop(req.params.id))
    """,
    "paths.js": "exports.API = '/api'",
}
APP = """
const express = require("express")
const birds = require("./routes/birds")
const {{ API }} = require("./paths")
const app = express()
{}
app.listen(3000)
"""


@pytest.mark.parametrize(
    "mount",
    [
        "app.use('/api/birds', birds)",
        "app.use(`${API}/birds`, auth, birds)",
        "app.use(API + '/birds', require('./routes/birds'))",
        "const api = express.Router(); api.use('/birds', birds); app.use(API, api)",
        "for (const [path, router] of [['/api/birds', birds]]) app.use(path, router)",
    ],
)
def test_prefixes_compose(read, mount):
    assert read(BIRDS | {"app.js": APP.format(mount)}).served == {
        "GET /api/birds": "",
        "GET /api/birds/:id": "show",
        "DELETE /api/birds/:id": "remove",
    }


def test_a_commented_out_mount_serves_nothing(read):
    reading = read(BIRDS | {"app.js": APP.format("// app.use('/birds', birds)")})
    assert reading.unserved == {"GET /", "GET /:id", "DELETE /:id"}
    assert reading.dead >= {"show", "remove"}


def test_a_router_made_by_a_function(read):
    users = """
        import { Router } from "express"
        export function usersRouter(db: Db): Router {
          const router = Router()
          router.post("/", async (req, res) => res.json(await db.add(req.body)))
          return router
        }
    """
    main = """
        import express from "express"
        import { usersRouter } from "./users"
        export const app = express()
        app.use("/users", usersRouter(db))
    """
    assert read({"users.ts": users, "server.ts": main}).served == {"POST /users": ""}


def test_clients_maps_and_settings_have_no_routes(read):
    main = """
        import axios from "axios"
        const api = axios.create()
        api.post("/users", user)
        axios.get("/users", options)
        cache.get("/users", fallback)
        app.get("env")
    """
    assert read({"main.js": main}).index.surfaces == []


def test_middleware_is_listed_in_source_order_without_routers(read):
    uses = "app.use(helmet()).use(express.json())\napp.use('/birds', birds)\napp.use(onError)"
    reading = read(BIRDS | {"app.js": APP.format(uses)})
    assert reading.middleware == ["helmet", "express.json", "onError"]


@pytest.mark.parametrize(
    "main",
    [
        """
        import Fastify from "fastify"
        const fastify = Fastify()
        async function routes(server) { server.get("/cats", async (request) => load(request)) }
        fastify.register(routes, { prefix: "/v1" })
        """,
        """
        import Router from "@koa/router"
        const app = new Koa(), router = new Router({ prefix: "/v1" })
        router.get("/cats", (ctx) => load(ctx))
        app.use(router.routes())
        """,
        """
        import { Hono } from "hono"
        const app = new Hono(), cats = new Hono()
        cats.get("/", (c) => c.json(load()))
        app.route("/v1/cats", cats)
        export default app
        """,
    ],
    ids=["fastify", "koa", "hono"],
)
def test_frameworks_of_the_same_shape(read, main):
    assert read({"index.js": main}).served == {"GET /v1/cats": ""}
