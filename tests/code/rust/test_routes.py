import pytest

USERS = """
use axum::{routing::get, Router};
pub const API: &str = "/api";
pub fn routes() -> Router {
    Router::new().route("/", get(list).post(create)).route("/{id}", get(|| async { load() }))
}
async fn list() -> Json<Users> { Json(load()) }
async fn create(Json(user): Json<User>) { save(user) }
"""


def axum(body):
    main = (
        f"mod users;\nuse axum::Router;\n#[tokio::main]\nasync fn main() {{ {body}; serve(app) }}"
    )
    return {"src/main.rs": main, "src/users.rs": USERS}


@pytest.mark.parametrize(
    "body",
    [
        'let app = Router::new().nest("/api/users", users::routes())',
        'let app = Router::new().nest(&format!("{}/users", users::API), users::routes())',
        """let api = Router::new().nest("/users", Router::new().merge(users::routes()));
           let app = Router::new().nest(users::API, api).with_state(state)""",
        'let mut app = Router::new(); app = app.nest("/api/users", users::routes())',
    ],
)
def test_axum_prefixes_compose(read, body):
    assert read(axum(body)).served == {
        "GET /api/users": "list",
        "POST /api/users": "create",
        "GET /api/users/{id}": "",
    }


def test_a_commented_out_mount_serves_nothing(read):
    reading = read(axum('let app = Router::new() /* .nest("/users", users::routes()) */'))
    assert reading.unserved == {"GET /", "POST /", "GET /{id}"}
    assert reading.dead >= {"list", "create"}


def test_layers_are_listed_in_source_order(read):
    body = "let app = Router::new().route_layer(from_fn(auth)).layer(CorsLayer::new().any())"
    assert read(axum(body)).middleware == ["auth", "CorsLayer.new"]


def test_actix_web(read):
    main = """
        use actix_web::{get, web, App};
        #[get("/show")]
        async fn show() -> String { load() }
        #[get("/draft")]
        async fn draft() -> String { load() }
        async fn add() -> String { save() }
        fn main() {
            App::new()
                .service(web::scope("/users").service(show).route("/add", web::post().to(add)))
                .service(web::resource("/people").route(web::put().to(add)))
        }
    """
    reading = read({"src/main.rs": main})
    assert reading.served == {
        "GET /users/show": "show",
        "POST /users/add": "add",
        "PUT /people": "add",
    }
    assert reading.unserved == {"GET /draft"}
