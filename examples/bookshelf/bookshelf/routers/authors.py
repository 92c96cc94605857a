from fastapi import APIRouter

from ..storage import shelf

router = APIRouter(prefix="/authors")


@router.get("")
def list_authors() -> list[str]:
    return sorted({book.author for book in shelf.books.values()})
