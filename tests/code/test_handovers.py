"""A library may call any method of a value that it is handed."""

import pytest

SPOOL = """
package spool
type Spool struct{ rows []string }
func NewSpool() *Spool { return &Spool{} }
func (s *Spool) Enqueue(row string) { s.rows = append(s.rows, row) }
func (s *Spool) compact() { s.rows = trim(s.rows) }
"""
MAIN = """
package main
import ("fmt"; "post/internal/spool"; "post/internal/own"; "github.com/acme/broker")
func main() {{ own.Keep(nil); keep(spool.NewSpool()); {} }}
{}
"""


@pytest.mark.parametrize(
    ("statements", "declaration", "is_called"),
    [
        ("broker.Attach(spool.NewSpool())", "", True),
        ("s := &spool.Spool{}; b := broker.Dial(); b.Attach(s)", "", True),
        ("broker.Dial(broker.Options{Sinks: []broker.Sink{new(spool.Spool)}})", "", True),
        ("b := broker.Dial(); b.Sink = spool.NewSpool()", "", True),
        ("var s broker.Sink = spool.NewSpool(); keep(s)", "", True),
        ("broker.Attach(shared)", "var shared = spool.NewSpool()", True),
        ("keep(sink())", "func sink() broker.Sink { return spool.NewSpool() }", True),
        ("own.Keep(spool.NewSpool())", "", False),
        ("fmt.Sprint(spool.NewSpool())", "", False),
        ("broker.WriteJSON(spool.NewSpool())", "", False),
        ("s := spool.NewSpool(); broker.Attach(s.rows)", "", False),
        ("", "func spare() { broker.Attach(spool.NewSpool()) }", False),
    ],
)
def test_go(read, statements, declaration, is_called):
    files = {
        "go.mod": "module post\n",
        "main.go": MAIN.format(statements, declaration),
        "internal/spool/spool.go": SPOOL,
        "internal/own/own.go": "package own\nfunc Keep(x any) { kept = x }",
    }
    assert read(files).dead - {"spare"} == ({"compact"} if is_called else {"compact", "Enqueue"})


@pytest.mark.parametrize(
    ("statements", "is_called"),
    [
        ("broker.attach(Spool())", True),
        ("Dial(sinks=[Spool()])", True),
        ("sink = Spool()\nclient = Dial()\nclient.attach({'a': sink})", True),
        ("broker.attach(shared)", True),
        ("csv.writer(Spool())", True),
        ("keep(Spool())", False),
        ("copy.copy(Spool())", False),
        ("broker.to_json(Spool())", False),
        ("broker.attach(Spool, shared.rows)", False),
        ("def spare():\n    broker.attach(Spool())", False),
    ],
)
def test_python(read, statements, is_called):
    spool = """
        class Spool:
            def enqueue(self, row):
                self.rows.append(row)
        def keep(x):
            kept.append(x)
        shared = Spool()
    """
    main = "import broker, copy, csv\nfrom broker import Dial\n"
    main += f"from spool import Spool, keep, shared\nkeep(shared)\n{statements}\n"
    dead = read({"spool.py": spool, "main.py": main}).dead - {"spare"}
    assert dead == (set() if is_called else {"enqueue"})


@pytest.mark.parametrize(("given", "dead"), [("self", set()), ("self.name", {"enqueue"})])
def test_a_python_object_may_hand_over_itself(read, given, dead):
    main = f"""
        import broker
        class Spool:
            def __init__(self):
                broker.attach({given})
            def enqueue(self, row):
                self.rows.append(row)
        Spool()
    """
    assert read({"main.py": main}).dead == dead
