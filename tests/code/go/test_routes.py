HANDLERS = "package main\n" + "".join(
    f"func {name}(w W, r *R) {{ serve(w, r) }}\n" for name in ("list", "show", "create")
)


def program(imports, body):
    main = f'package main\nimport "{imports}"\nfunc main() {{\n{body}\n}}'
    return {"main.go": main, "handlers.go": HANDLERS}


def test_net_http(read):
    body = """
        http.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) { serve(w) })
        api := http.NewServeMux()
        api.HandleFunc("GET /posts/{id}", show)
        api.Handle("POST /posts", requireUser(http.HandlerFunc(create)))
        // api.HandleFunc("GET /posts", list)
        http.Handle("/api/", http.StripPrefix("/api", api))
        resp, err := http.Post("/elsewhere", kind, body)
    """
    reading = read(program("net/http", body))
    assert reading.served == {
        "ANY /": "",
        "GET /api/posts/{id}": "show",
        "POST /api/posts": "create",
    }
    assert reading.dead == {"list"}


def test_gin(read):
    body = """
        router := gin.Default()
        router.Use(gin.Logger(), gin.Recovery())
        v1 := router.Group("/v1")
        {
            v1.GET("/posts", list)
            admin := v1.Group("/admin", AuthRequired())
            admin.POST("/posts", audit, create)
        }
        {
            v1 := router.Group("/v2")
            v1.GET("/posts/:id", show)
        }
        router.Run(":8080")
    """
    reading = read(program("github.com/gin-gonic/gin", body))
    assert reading.served == {
        "GET /v1/posts": "list",
        "POST /v1/admin/posts": "create",
        "GET /v2/posts/:id": "show",
    }
    assert reading.middleware == ["gin.Logger", "gin.Recovery", "AuthRequired"]


def test_chi(read):
    body = """
        r := chi.NewRouter()
        r.Use(middleware.RequestID)
        r.Use(middleware.Logger)
        r.Route("/articles", func(r chi.Router) {
            r.With(paginate).Get("/", list)
            r.Route("/{id}", func(r chi.Router) { r.Get("/", show) })
        })
        r.Mount("/admin", adminRouter())
        http.ListenAndServe(":3333", r)
    }
    func adminRouter() http.Handler {
        r := chi.NewRouter()
        r.Group(func(r chi.Router) { r.Post("/articles", create) })
        return r
    """
    reading = read(program("github.com/go-chi/chi/v5", body))
    assert reading.served == {
        "GET /articles": "list",
        "GET /articles/{id}": "show",
        "POST /admin/articles": "create",
    }
    assert reading.middleware == ["middleware.RequestID", "middleware.Logger"]


def test_gorilla_mux(read):
    body = """
        r := mux.NewRouter()
        s := r.PathPrefix("/products").Subrouter()
        s.HandleFunc("/{key}", show).Methods(http.MethodGet, "PUT")
    """
    reading = read(program("github.com/gorilla/mux", body))
    assert reading.served == {"GET /products/{key}": "show", "PUT /products/{key}": "show"}


def test_a_group_carries_its_prefix_into_another_package(read):
    users = """
        package users
        const Prefix = "/api"
        type Handler struct{}
        func (h *Handler) List(c *gin.Context) { c.JSON(200, load()) }
        func (h *Handler) Ban(c *gin.Context) { c.JSON(200, drop()) }
        func (h *Handler) Register(g *gin.RouterGroup) { g.GET("/users", h.List) }
        func (h *Handler) RegisterAdmin(g *gin.RouterGroup) { g.POST("/bans", h.Ban) }
    """
    body = """
        r, h := gin.New(), &users.Handler{}
        h.Register(r.Group(users.Prefix + "/v1"))
        // h.RegisterAdmin(r.Group("/admin"))
    """
    reading = read(program("example.com/shop/users", body) | {"users/users.go": users})
    assert (reading.served, reading.unserved) == ({"GET /api/v1/users": "List"}, {"POST /bans"})
