import pytest

from fidelity.code.facts import Body


@pytest.mark.parametrize(
    ("source", "body"),
    [
        ("def f(order): pass", Body.EMPTY),
        ("def f(order): ...", Body.EMPTY),
        ("def f(order):\n    'Charges the card.'\n    return None", Body.EMPTY),
        ("def f(order): raise NotImplementedError", Body.NOT_IMPLEMENTED),
        ("def f(order): raise HTTPException(status_code=501)", Body.NOT_IMPLEMENTED),
        ("def f(order): logger.info('charging %s', order)", Body.LOGS_ONLY),
        ("def f(order): return {'status': 'paid', 'total': 42}", Body.IGNORES_INPUT),
        ("def f(order):\n    rows = [1, 2]\n    return rows", Body.IGNORES_INPUT),
        ("def f(): return jsonify({'status': 'ok'})", Body.FIXED),
        ("def f(order): return order", Body.REAL),
        ("def f(todo): return save(todo, placeholder='TODO')", Body.REAL),
        ("def f(order): return f'order {order}'", Body.REAL),
        ("def f(order):\n    log.info('paid')\n    order.close()", Body.REAL),
        ("def f(order):\n    if order.gift: raise NotImplementedError\n    pay(order)", Body.REAL),
        ("def f():\n    global cache\n    cache = None", Body.REAL),
        ("class A:\n    def f(self): self.items = []", Body.REAL),
        ("class A:\n    def f(self): return self.status", Body.REAL),
        ("@click.group()\ndef f(): pass", Body.REAL),
        ("class A(ABC):\n    @abstractmethod\n    def f(self): pass", Body.ABSTRACT),
        ("class A(Protocol):\n    def f(self): ...", Body.ABSTRACT),
        ("class BaseStore:\n    def f(self): raise NotImplementedError", Body.ABSTRACT),
    ],
)
def test_a_body_is_judged_by_what_it_does(read, source, body):
    assert read({"pay.py": source}).symbol("f").body is body


@pytest.mark.parametrize(
    ("comment", "line"),
    [("TODO: implement the real charge", 2), ("TODO: rename this", 0), ("Adds a todo", 0)],
)
def test_a_comment_may_own_up(read, comment, line):
    source = f"def f(order):\n    # {comment}\n    return save(order)"
    assert read({"pay.py": source}).symbol("f").admission == line
