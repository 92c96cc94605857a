"""Pages that are listed apart from the route that they lie under."""

import pytest

VIEW = "export function Shelf() { return show() }"
START = "import { routes } from './app.routes'\nbootstrapApplication(provideRouter(routes))"
ROUTER = "import { RouterModule } from '@angular/router'\nimport { Shelf } from './shelf'\n"
PAGES = "[{ path: '', component: Shelf }, { path: ':id/edit', component: Shelf }]"
SERVED = {"/books": "Shelf", "/books/:id/edit": "Shelf"}


def app(read, entry, files):
    routes = f"{ROUTER}export const routes = [{{ path: 'books', {entry} }}]"
    start = {"src/main.ts": START, "src/app.routes.ts": routes, "src/shelf.ts": VIEW}
    return read(start | files)


@pytest.mark.parametrize(
    ("loader", "listing"),
    [
        ("import('./books.routes').then(m => m.BOOKS)", f"export const BOOKS = {PAGES}"),
        ("import('./books.routes').then(\n(m) => m.BOOKS,\n)", f"export const BOOKS = {PAGES}"),
        ("import('./books.routes').then(({ BOOKS }) => BOOKS)", f"export const BOOKS = {PAGES}"),
        ("{ return import('./books.routes') }", f"export default {PAGES}"),
        ("import('./books.routes')", f"const books = {PAGES}\nexport default books"),
        ("import('./books.routes')", f"export default {PAGES}"),
    ],
)
def test_lazily_loaded_children_take_the_prefix(read, loader, listing):
    files = {"src/books.routes.ts": ROUTER + listing}
    assert app(read, f"loadChildren: () => {loader}", files).served == SERVED


@pytest.mark.parametrize("table", ["pages", PAGES])
def test_a_lazy_module_has_the_pages_of_its_routing_module(read, table):
    files = {
        "src/books.module.ts": """
            import { NgModule } from '@angular/core'
            import { BooksRouting } from './books-routing.module'
            @NgModule({ imports: [BooksRouting] })
            export class BooksModule {}
        """,
        "src/books-routing.module.ts": (
            f"{ROUTER}import {{ NgModule }} from '@angular/core'\n"
            + (f"const pages = {PAGES}\n" if table == "pages" else "")
            + f"@NgModule({{ imports: [RouterModule.forChild({table})] }})\n"
            + "export class BooksRouting {}"
        ),
    }
    entry = "loadChildren: () => import('./books.module').then(m => m.BooksModule)"
    assert app(read, entry, files).served == SERVED


@pytest.mark.parametrize("children", ["shelves", "[...shelves]"])
def test_children_from_another_list_keep_an_absolute_path(read, children):
    reading = read(
        {
            "src/main.js": f"""
                import {{ createRouter }} from 'vue-router'
                import {{ shelves }} from './shelves.routes'
                createRouter({{ routes: [{{ path: '/books', children: {children} }}] }})
            """,
            "src/shelves.routes.js": """
                import { Shelf } from './shelf'
                export const shelves = [
                  { path: 'new', component: Shelf }, { path: '/help', component: Shelf }
                ]
            """,
            "src/shelf.js": VIEW,
        }
    )
    assert set(reading.served) == {"/books/new", "/help"}


@pytest.mark.parametrize(
    ("routes", "served"),
    [
        ("pages", {"/help"}),
        ("[...pages, { path: '/:lang', children: pages }]", {"/help", "/:lang/help"}),
        ("[{ path: '/app/*', children: both }]", {"/app/help"}),
    ],
)
def test_a_list_is_served_wherever_running_code_puts_it(read, routes, served):
    reading = read(
        {
            "src/main.js": f"""
                import {{ createBrowserRouter }} from 'react-router'
                import {{ pages, both }} from './pages.routes'
                createBrowserRouter({routes})
            """,
            "src/pages.routes.js": """
                import { Shelf } from './shelf'
                export const pages = [{ path: 'help', Component: Shelf }]
                export const both = [...pages]
            """,
            "src/idle.routes.js": """
                import { pages } from './pages.routes'
                export const admin = [{ path: '/admin', children: pages }]
            """,
            "src/shelf.js": VIEW,
        }
    )
    assert set(reading.served) == served
