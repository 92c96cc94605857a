from bookshelf.models import Book
from bookshelf.storage import Shelf


def test_a_book_is_found_by_its_number():
    shelf = Shelf()
    book = Book(title="Persuasion", author="Jane Austen", year=1817)
    assert shelf.find(shelf.add(book)) == book


def test_an_unknown_number_finds_nothing():
    assert Shelf().find(7) is None
