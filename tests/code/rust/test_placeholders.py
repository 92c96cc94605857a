import pytest

from fidelity.code.facts import Body


@pytest.mark.parametrize(
    ("source", "body"),
    [
        ("fn f(order: Order) {}", Body.EMPTY),
        ("fn f(order: Order) -> Result<()> { Ok(()) }", Body.EMPTY),
        ("fn f(order: Order) { todo!() }", Body.NOT_IMPLEMENTED),
        ('fn f(order: Order) { unimplemented!("later") }', Body.NOT_IMPLEMENTED),
        ("fn f() -> StatusCode { StatusCode::NOT_IMPLEMENTED }", Body.NOT_IMPLEMENTED),
        ('fn f(order: Order) { println!("{:?}", order); }', Body.LOGS_ONLY),
        ("fn f(order: Order) -> Vec<u32> { vec![1, 2] }", Body.IGNORES_INPUT),
        ('fn f() -> String { "ok".to_string() }', Body.FIXED),
        ("fn f(order: Order) -> Order { order }", Body.REAL),
        ('fn f(name: &str) -> String { format!("hello {name}") }', Body.REAL),
        ("fn f(order: Order) { match order { Gift => todo!(), _ => pay(order) } }", Body.REAL),
        ("impl A { fn f(&self) -> u32 { self.code } }", Body.REAL),
        ("trait A { fn f(&self) {} }", Body.REAL),
        ("trait A { fn f(&self); }", Body.ABSTRACT),
    ],
)
def test_a_body_is_judged_by_what_it_does(read, source, body):
    assert read({"src/lib.rs": source}).symbol("f").body is body
