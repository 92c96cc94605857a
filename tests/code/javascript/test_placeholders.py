import pytest

from fidelity.code.facts import Body


@pytest.mark.parametrize(
    ("source", "body"),
    [
        ("function f(order) { /* later */ }", Body.EMPTY),
        ("const f = async (order) => null", Body.EMPTY),
        ("function f(order) { throw new Error('Not implemented') }", Body.NOT_IMPLEMENTED),
        ("const f = (req, res) => res.status(501).end()", Body.NOT_IMPLEMENTED),
        ("function f(order) { console.log('paying', order) }", Body.LOGS_ONLY),
        ("function f(order) { return { id: 1, paid: true } }", Body.IGNORES_INPUT),
        ("const f = (order) => Promise.resolve([])", Body.IGNORES_INPUT),
        ("const f = (req, res) => { res.json({ users: [] }) }", Body.FIXED),
        ("const f = (req, res) => res.json(req.user)", Body.REAL),
        ("const f = (order) => order", Body.REAL),
        ("const f = (order) => ({ ...order, paid: true })", Body.REAL),
        ("const f = (order) => `order ${order}`", Body.REAL),
        ("const f = ({ hint }) => <input placeholder='TODO' title={hint} />", Body.REAL),
        ("function f(order) { console.log('paid'); order.close() }", Body.REAL),
        ("function f(order) { if (order.gift) throw Error('not implemented'); pay() }", Body.REAL),
        ("function f() { cache = null }", Body.REAL),
        ("class A { f() { return this.status } }", Body.REAL),
        ("abstract class A { abstract f(): void }", Body.ABSTRACT),
        ("interface A { f(): void }", Body.ABSTRACT),
    ],
)
def test_a_body_is_judged_by_what_it_does(read, source, body):
    assert read({"pay.tsx": source}).symbol("f").body is body


@pytest.mark.parametrize(
    ("comment", "line"), [("In a real app this would call Stripe", 2), ("TODO: rename this", 0)]
)
def test_a_comment_may_own_up(read, comment, line):
    source = f"function f(order) {{\n  // {comment}\n  return save(order)\n}}"
    assert read({"pay.js": source}).symbol("f").admission == line
