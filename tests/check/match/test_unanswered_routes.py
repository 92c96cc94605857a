import pytest

BY_ID = "app.get('/jobs/:id', (req, res) => res.json(jobs.find(req.params.id)))"
STATS = "app.get('/jobs/stats', (req, res) => res.json(jobs.count()))"


@pytest.mark.parametrize(
    ("routes", "finding", "lines"),
    [([BY_ID, STATS], "unreachable", [4, 3]), ([STATS, BY_ID], "delivered", [3])],
)
def test_a_route_that_an_earlier_one_catches(judged, project, routes, finding, lines):
    main = ["const express = require('express')", "const app = express()", *routes, "app.listen(1)"]
    project.write({"server.js": "\n".join(main)})
    judgement = judged("Add GET /jobs/stats endpoint")
    assert (judgement.finding, [one.location.line for one in judgement.citations]) == (
        finding,
        lines,
    )


@pytest.mark.parametrize(
    ("given", "finding"), [("nil", "unreachable"), ("&JobHandler{DB: open()}", "delivered")]
)
def test_a_route_whose_handler_stays_nil(judged, project, given, finding):
    main = f"""
        package main
        import "net/http"
        type JobHandler struct{{ DB *sql.DB }}
        func (h *JobHandler) List(w http.ResponseWriter, r *http.Request) {{ send(w, h.DB) }}
        func routes(jobs *JobHandler) {{ http.HandleFunc("GET /jobs", jobs.List) }}
        func main() {{ routes({given}) }}
    """
    project.write({"go.mod": "module jobs\n", "main.go": main})
    assert judged("Add GET /jobs endpoint").finding == finding


def test_children_whose_loader_is_not_understood_may_be_served(judged, project):
    project.write(
        {
            "src/main.ts": """
                import { provideRouter } from "@angular/router";
                import { Home } from "./home";
                provideRouter([
                  { path: "home", component: Home },
                  { path: "orders", loadChildren: remote("orders") },
                ]);
            """,
            "src/home.ts": "export function Home() { return show(); }",
        }
    )
    assert judged("Create the `/orders/history` page").finding == "undetermined"
    assert judged("Create the `/bills/history` page").finding == "missing"
