import pytest

SHOP = {
    "tasks.md": """
        - [x] T001 Implement `add_prices` in shop.py
        - [x] T002 Implement `refund_order` in shop.py
        """,
    "shop.py": """
        import sys


        def add_prices(prices):
            return round(sum(float(price) for price in prices), 2)


        def refund_order(order):
            raise NotImplementedError


        if __name__ == "__main__":
            print(add_prices(sys.argv[1:]), refund_order(sys.argv[1]))
        """,
}


@pytest.fixture
def shop(project):
    """One true tick and one false."""
    return project.write(SHOP)
