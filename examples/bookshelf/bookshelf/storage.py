from itertools import count

from .models import Book


class Shelf:
    """Stores books by number."""

    def __init__(self) -> None:
        self.books: dict[int, Book] = {}
        self._numbers = count(1)

    def add(self, book: Book) -> int:
        book_id = next(self._numbers)
        self.books[book_id] = book
        return book_id

    def find(self, book_id: int) -> Book | None:
        return self.books.get(book_id)


shelf = Shelf()
