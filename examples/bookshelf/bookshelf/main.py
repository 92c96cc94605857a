from fastapi import FastAPI

from .routers import admin, authors, books

app = FastAPI(title="Bookshelf")
app.include_router(books.router)
app.include_router(authors.router)
app.include_router(admin.router)
