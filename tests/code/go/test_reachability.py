import pytest

STORE = """
package store
type Store struct{ rows []string }
func New() *Store { return &Store{} }
func (s *Store) Add(row string) { s.rows = append(s.rows, row) }
func (s *Store) Purge() { s.rows = nil }
func (s *Store) String() string { return join(s.rows) }
func (s *Store) compact() { s.rows = trim(s.rows) }
"""
MAIN = """
package main
import ("example.com/shop/store"; {})
func main() {{ store.New().Add("a") /* store.New().Purge() */ }}
"""


def test_a_method_runs_when_its_type_does_and_its_name_is_used(read):
    test = "package store\nfunc TestPurge(t *testing.T) { New().Purge() }"
    files = {"main.go": MAIN.format('"fmt"'), "store/store.go": STORE, "store/store_test.go": test}
    assert read(files).dead == {"Purge", "compact"}


@pytest.mark.parametrize(
    ("module", "committed", "dead"),
    [
        ("example.com/shop/gen/api", {}, {"compact"}),
        ("example.com/shop/gen", {}, {"compact"}),
        ("example.com/shop/gen/api", {"gen/api/api.go": "package api"}, {"Purge", "compact"}),
        ("github.com/other/gen/api", {}, {"Purge", "compact"}),
        ("example.com/shop/general", {}, {"Purge", "compact"}),
    ],
)
def test_uncommitted_generated_code_may_call_public_methods(read, module, committed, dead):
    files = {"main.go": MAIN.format(f'"{module}"'), "store/store.go": STORE}
    assert read(files | committed).dead == dead


def test_the_public_api_of_a_library_is_in_use(read):
    hidden = "package text\nfunc Hidden() { work() }"
    reading = read({"store/store.go": STORE, "internal/text/text.go": hidden})
    assert reading.dead == {"compact", "Hidden"}


def test_a_call_through_an_interface_reaches_the_types_that_are_built(read):
    main = """
        package main
        type Sender interface{ Send(to string) }
        type Mail struct{}
        func (Mail) Send(to string) { post(to) }
        type Fax struct{}
        var _ Sender = (*Fax)(nil)
        func main() { var s Sender = Mail{}; s.Send("a") }
    """
    assert read({"main.go": main}).dead == {"Fax"}


def test_a_pointer_field_does_not_build_its_type(read):
    main = """
        package main
        import "example.com/shop/store"
        type app struct{ rows *store.Store }
        func main() { run(app{}) }
    """
    assert read({"main.go": main, "store/store.go": STORE}).dead >= {"New", "Store", "Add"}


def test_a_pointer_is_enough_for_a_type_that_a_decoder_can_fill(read):
    main = """
        package main
        import "example.com/shop/model"
        func main() { var order *model.Order; decode(&order); order.Total() }
    """
    model = "package model\ntype Order struct{ Sum int }\nfunc (o *Order) Total() { add(o.Sum) }"
    assert read({"main.go": main, "model/order.go": model}).dead == set()


@pytest.mark.parametrize("name", ["_", "registered"])
def test_a_package_variable_runs_its_initialiser(read, name):
    jobs = f'package jobs\nvar {name} = registry.Register("tick", tick)\nfunc tick() {{ work() }}'
    main = 'package main\nimport _ "example.com/shop/jobs"\nfunc main() {}'
    assert read({"main.go": main, "jobs/jobs.go": jobs}).dead == set()


def test_a_constant_after_iota_brings_its_type(read):
    main = """
        package main
        type Level int
        const (
            Low Level = iota
            High
        )
        func (l Level) String() string { return names[l] }
        func main() { fmt.Println(High) }
    """
    assert read({"main.go": main}).dead == {"Low"}


@pytest.mark.parametrize(
    ("field", "given", "dead"),
    [
        ("DB *sql.DB", "nil", {"MailService", "Send", "warm"}),
        ("DB *sql.DB", "&MailService{}", set()),
        ('DB *sql.DB `inject:""`', "nil", set()),
        ("Host string", "nil", set()),
    ],
)
def test_a_service_that_is_only_passed_as_nil_is_never_built(read, field, given, dead):
    main = f"""
        package main
        type MailService struct{{ {field} }}
        func (m *MailService) Send() {{ post(m) }}
        func warm() {{ work() }}
        func serve(mail *MailService) {{
            if mail != nil {{ warm() }}
            mail.Send()
        }}
        func main() {{ serve({given}) }}
    """
    assert read({"main.go": main}).dead == dead
