import pytest

NAMES = ("Layout", "Home", "Team", "Draft")
VIEWS = {
    "src/views.jsx": "".join(f"export const {name} = () => <p>{{load()}}</p>\n" for name in NAMES),
    "src/About.jsx": "export default function AboutPage() { return <p>{load()}</p> }",
}
IMPORTS = """
import { createBrowserRouter, Route, Routes } from "react-router"
import { Layout, Home, Team, Draft } from "./views"
const About = lazy(() => import("./About"))
"""
ELEMENTS = """
createRoot(root).render(
  <Routes>
    <Route path="/app" element={<Layout />}>
      <Route index element={<Home />} />
      <Route path="teams/:id" element={<Guard><Team /></Guard>} />
      {/* <Route path="draft" element={<Draft />} /> */}
    </Route>
    <Route path="about" element={<About />} />
    <Route path="*" element={<Navigate to="/app" />} />
  </Routes>
)
"""
OBJECTS = """
const router = createBrowserRouter([
  {
    path: "/app",
    Component: Layout,
    children: [{ index: true, Component: Home }, { path: "teams/:id", element: <Team /> }],
  },
  // { path: "/draft", element: <Draft /> },
  { path: "/about", element: <About /> },
])
createRoot(root).render(<RouterProvider router={router} />)
"""


@pytest.mark.parametrize("routes", [ELEMENTS, OBJECTS], ids=["elements", "objects"])
def test_nested_routes_are_pages(read, routes):
    reading = read(VIEWS | {"src/main.jsx": IMPORTS + routes})
    assert reading.served == {"/app": "Home", "/app/teams/:id": "Team", "/about": "AboutPage"}
    assert reading.dead == {"Draft"}


def test_routes_that_nothing_renders_are_not_served(read):
    routes = "export const Pages = () => <Route path='/home' element={<Home />} />"
    reading = read(VIEWS | {"src/routes.jsx": IMPORTS + routes, "src/main.jsx": "render(<p />)"})
    assert reading.unserved == {"/home"}


def test_framework_mode_loads_the_modules_that_its_routes_name(read):
    routes = """
        import { index, layout, prefix, route } from "@react-router/dev/routes"
        export default [
          index("./home.tsx"),
          layout("./auth/layout.tsx", [route("login", "./auth/login.tsx")]),
          ...prefix("concerts", [route(":city", "./city.tsx", [route("map", "./map.tsx")])]),
        ]
    """
    views = ["home", "auth/layout", "auth/login", "city", "map", "draft"]
    files = {f"app/{view}.tsx": "export default () => <p>{load()}</p>" for view in views}
    manifest = '{"scripts": {"start": "serve"}, "devDependencies": {"@react-router/dev": "7"}}'
    reading = read(files | {"package.json": manifest, "app/routes.ts": routes})
    assert reading.dead == {"draft"}
    assert reading.served == {
        "/": "home",
        "/login": "login",
        "/concerts/:city": "city",
        "/concerts/:city/map": "map",
    }


def test_hooks_wrapped_components_and_class_components(read):
    main = """
        function useCart() { return useContext(cart) }
        function useSpare() { return useContext(cart) }
        const Total = memo(({ tax }) => <b>{useCart().sum + tax}</b>)
        const Unused = forwardRef((props, ref) => <b ref={ref}>{useSpare()}</b>)
        Unused.displayName = "Unused"
        class App extends React.Component {
          componentDidMount() { connect() }
          render() { return <Total tax={1} /> }
        }
        export default App
    """
    files = {"src/App.jsx": main, "src/main.jsx": "import App from './App'; render(<App />)"}
    assert read(files).dead == {"useSpare", "Unused"}
