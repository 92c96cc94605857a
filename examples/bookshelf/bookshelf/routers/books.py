from fastapi import APIRouter, HTTPException

from ..models import Book
from ..recommendations import recommend_books
from ..storage import shelf

router = APIRouter(prefix="/books")


@router.get("")
def list_books() -> dict[int, Book]:
    return dict(sorted(shelf.books.items()))


@router.post("", status_code=201)
def add_book(book: Book) -> dict[str, int]:
    return {"id": shelf.add(book)}


@router.get("/{book_id}")
def read_book(book_id: int) -> dict[str, Book | list[Book]]:
    book = shelf.find(book_id)
    if book is None:
        raise HTTPException(404, "No such book")
    return {"book": book, "see_also": recommend_books(book, list(shelf.books.values()))}
