import pytest

from fidelity.code.facts import Body


@pytest.mark.parametrize(
    ("source", "body"),
    [
        ("func f(order Order) {}", Body.EMPTY),
        ("func f(order Order) (*Bill, error) { return nil, nil }", Body.EMPTY),
        ('func f(order Order) { panic("not implemented") }', Body.NOT_IMPLEMENTED),
        ('func f() error { return errors.New("not implemented") }', Body.NOT_IMPLEMENTED),
        ("func f(w W) { w.WriteHeader(http.StatusNotImplemented) }", Body.NOT_IMPLEMENTED),
        ("func f(order Order) error { log.Println(order); return nil }", Body.LOGS_ONLY),
        ("func f(order Order) int { return 42 }", Body.IGNORES_INPUT),
        ('func f(c *gin.Context) { c.JSON(http.StatusOK, gin.H{"ok": true}) }', Body.FIXED),
        ("func f() H { return func(c *gin.Context) {} }", Body.EMPTY),
        ("func f(order Order) int { return order.Total }", Body.REAL),
        ("func (c *Cart) f() int { return c.code }", Body.REAL),
        ("func f() { cache = nil }", Body.REAL),
        ("func f(done chan bool) { done <- true }", Body.REAL),
        ("func f() context.Context { return context.TODO() }", Body.REAL),
        ("type A interface { f() }", Body.ABSTRACT),
    ],
)
def test_a_body_is_judged_by_what_it_does(read, source, body):
    assert read({"pay.go": f"package pay\n{source}\n"}).symbol("f").body is body
