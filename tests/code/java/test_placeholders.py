import pytest

from fidelity.code.facts import Body


@pytest.mark.parametrize(
    ("source", "body"),
    [
        ("void f(Order order) {}", Body.EMPTY),
        ("Bill f(Order order) { return null; }", Body.EMPTY),
        ("void f() { throw new UnsupportedOperationException(); }", Body.NOT_IMPLEMENTED),
        ('void f(Order order) { log.info("paying {}", order); }', Body.LOGS_ONLY),
        ("List<Bill> f(Order order) { return Collections.emptyList(); }", Body.IGNORES_INPUT),
        ('Object f() { return ResponseEntity.ok(Map.of("up", true)); }', Body.FIXED),
        ("int f() { return status; }", Body.REAL),
        ("void f() { count = 0; }", Body.REAL),
        ("Bill f(Order order) { return bills.save(order); }", Body.REAL),
        ('@Pointcut("within(shop..*)") void f() {}', Body.REAL),
        ("interface B { default void f() {} }", Body.REAL),
        ("abstract void f();", Body.ABSTRACT),
    ],
)
def test_a_body_is_judged_by_what_it_does(read, source, body):
    assert read({"A.java": f"abstract class A {{ {source} }}"}).symbol("f").body is body
