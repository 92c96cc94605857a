import pytest

APP = {
    "Application.java": """
        package shop;
        @SpringBootApplication
        public class Application {
            public static void main(String[] args) { SpringApplication.run(Application.class); }
        }
    """,
    "Paths.java": 'package shop; public class Paths { public static final String API = "/api"; }',
}


@pytest.mark.parametrize(
    ("on_class", "on_method", "routes"),
    [
        ("", '@GetMapping("/greeting")', ["GET /greeting"]),
        ('@RequestMapping("/pets")', "@PostMapping", ["POST /pets"]),
        ('@RequestMapping(Paths.API + "/pets")', '@PutMapping("{id}")', ["PUT /api/pets/{id}"]),
        ("@RequestMapping(API)", '@RequestMapping(path = "/a")', ["ANY /api/a"]),
        ('@RequestMapping("${base:/v1}")', '@GetMapping({"a", "b"})', ["GET /v1/a", "GET /v1/b"]),
        ("", '@RequestMapping(value = "/a", method = RequestMethod.DELETE)', ["DELETE /a"]),
        ("", '/* @GetMapping("/a") */', []),
    ],
)
def test_mappings_compose(read, on_class, on_method, routes):
    controller = f"""
        package shop.web;
        import shop.Paths;
        import static shop.Paths.API;
        @RestController {on_class}
        class Pets {{ {on_method} Pet handle() {{ return load(); }} }}
    """
    assert read(APP | {"Pets.java": controller}).served == dict.fromkeys(routes, "handle")


def test_a_class_that_is_no_controller_serves_nothing(read):
    pets = """
        class Pets { @GetMapping("/pets") Pet list() { return load(); } }
        @FeignClient("stores") interface Stores { @GetMapping("/stores") Store list(); }
    """
    reading = read(APP | {"Pets.java": pets})
    assert (reading.served, reading.unserved) == ({}, {"GET /pets"})


def test_a_bean_runs_when_it_is_injected_scheduled_or_collected(read):
    beans = """
        package shop;
        @RestController class Pets {
            private final PetService pets;
            @GetMapping(Paths.API) @PreAuthorize("@access.allows(#id)")
            Pet show(long id) { return pets.find(id); }
        }
        interface PetService { Pet find(long id); }
        @Service class PetServiceImpl implements PetService {
            @Autowired PetRepository rows;
            @Override public Pet find(long id) { return rows.findByTag(id); }
        }
        interface PetRepository extends JpaRepository<Pet, Long> { Pet findByTag(long tag); }
        @Component class Access { public boolean allows(long id) { return check(id); } }
        @Component class Nightly { @Scheduled(fixedRate = 5000) void sweep() { work(); } }
        @Component class Seeder implements CommandLineRunner { public void run() { work(); } }
        @Service class Refunds { @Transactional public void refund() { work(); } }
    """
    assert read(APP | {"Beans.java": beans}).dead == {"Refunds", "refund"}


def test_filters_are_listed_in_source_order(read):
    security = """
        @Configuration class Security {
            @Bean SecurityFilterChain chain(HttpSecurity http) {
                return http.addFilterBefore(new TenantFilter(), AuthorizationFilter.class)
                    .addFilterAfter(jwtFilter, TenantFilter.class).build();
            }
        }
    """
    assert read({"Security.java": security}).middleware == ["TenantFilter", "jwtFilter"]


@pytest.mark.parametrize(
    ("name", "settings", "route"),
    [
        ("application.properties", "server.servlet.context-path=/shop\n", "/shop/pets"),
        ("application.properties", "# server.servlet.context-path=/shop\n", "/pets"),
        ("application.properties", "management.server.servlet.context-path=/m\n", "/pets"),
        ("application.yml", "server:\n  port: 1\n  servlet:\n    context-path: '/a'\n", "/a/pets"),
        ("application.yaml", "server.servlet:\n  contextPath: ${BASE:/v1}\n", "/v1/pets"),
        ("application.yml", "a: 1\n---\nserver.servlet.context-path: /staging\n", "/pets"),
    ],
)
def test_the_context_path_goes_before_the_routes_of_its_module(read, name, settings, route):
    controller = '@RestController class {0} {{ @GetMapping("/{1}") Pet all() {{ return f(); }} }}'
    files = {
        "shop/src/main/java/Application.java": APP["Application.java"],
        "shop/src/main/java/Pets.java": "package shop;" + controller.format("Pets", "pets"),
        f"shop/src/main/resources/{name}": settings,
        "vet/src/main/java/Vets.java": "package shop;" + controller.format("Vets", "vets"),
    }
    assert set(read(files).served) == {f"GET {route}", "GET /vets"}


@pytest.mark.parametrize(
    ("marks", "body", "method", "runs"),
    [
        ("@Component", "meters.gauge(size());", "public", True),
        ("@Component", "timer = Timers.every(5, this::size);", "public", True),
        ("@Component", "size();", "private", True),
        ("@Component", "size();", "public", False),
        ("@Component", 'this.meters = meters; log.info("ready");', "private", False),
        ("@Component", 'calls = Counter.builder("a").register(meters);', "public", False),
        ("@Component @Lazy", "meters.gauge(size());", "public", False),
        ("", "meters.gauge(size());", "public", False),
    ],
)
def test_a_bean_may_do_its_work_in_its_constructor(read, marks, body, method, runs):
    bean = f"""
        package shop;
        {marks} class Gauge {{
            Gauge(MeterRegistry meters) {{ {body} }}
            {method} int size() {{ return count(); }}
        }}
    """
    assert ("Gauge" not in read(APP | {"Gauge.java": bean}).dead) is runs
