from fastapi import APIRouter, HTTPException

from ..storage import shelf

router = APIRouter(prefix="/loans")
borrower_of: dict[int, str] = {}


@router.post("", status_code=201)
def lend_book(book_id: int, member: str) -> dict[str, str]:
    book = shelf.find(book_id)
    if book is None:
        raise HTTPException(404, "No such book")
    if book_id in borrower_of:
        raise HTTPException(409, "Already lent")
    borrower_of[book_id] = member
    return {"title": book.title, "member": member}
