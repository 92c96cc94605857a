import pytest

APP = {
    "src/main.js": "import App from './App.vue'\ncreateApp(App).mount('#app')",
    "src/TodoItem.vue": "<template><li>{{ text }}</li></template>",
    "src/Banner.vue": "<template><p>Sale</p></template>",
    "src/format.js": "export const money = (n) => show(n)\nexport const date = (n) => show(n)",
}
IMPORTS = """
import TodoItem from "./TodoItem.vue"
import Banner from "./Banner.vue"
import { money, date } from "./format"
"""


@pytest.mark.parametrize(
    "template",
    [
        "<TodoItem>{{ money(1) }}</TodoItem> date <!-- <Banner /> -->",
        """<todo-item :price="money(1)" title="date" @click="go('date')" />""",
        """<component :is="TodoItem" v-for="n in money(3)" />""",
    ],
)
def test_script_setup_uses_what_its_template_names(read, template):
    app = f'<script setup lang="ts">{IMPORTS}</script>\n<template>{template}</template>'
    assert read(APP | {"src/App.vue": app}).dead == {"Banner", "date"}


def test_the_options_api(read):
    options = "export default { components: { TodoItem }, methods: { add() { money(1) } } }"
    app = f'<template><todo-item @click="add" /></template>\n<script>{IMPORTS}{options}</script>'
    reading = read(APP | {"src/App.vue": app})
    assert reading.dead == {"Banner", "date"}
    assert reading.symbol("add").line == 6


def test_vue_router_pages(read):
    router = """
        import { createRouter } from "vue-router"
        import Banner from "./Banner.vue"
        const routes = [{
          path: "/user/:id",
          component: Banner,
          children: [{ path: "todos", component: () => import("./TodoItem.vue") }],
        }]
        export default createRouter({ routes })
    """
    main = "import router from './router'\ncreateApp({}).use(router).mount('#app')"
    reading = read(APP | {"src/router.js": router, "src/main.js": main})
    assert reading.served == {"/user/:id": "Banner", "/user/:id/todos": "TodoItem"}


def test_nuxt_needs_no_imports(read):
    reading = read(
        {
            "package.json": '{"dependencies": {"nuxt": "3"}}',
            "pages/about.vue": "<script setup>useCart()</script><template><BaseCard /></template>",
            "components/base/Card.vue": "<template><p /></template>",
            "components/Spare.vue": "<template><p /></template>",
            "composables/cart.ts": "export const useCart = () => useState('cart')",
            "server/api/cart.get.ts": "export default defineEventHandler(() => load())",
        }
    )
    assert set(reading.served) == {"/about", "GET /api/cart"}
    assert reading.dead == {"Spare"}
