from .models import Book


def recommend_books(book: Book, others: list[Book]) -> list[Book]:
    """Rank the other books by the authors that they share with this one."""
    return []
