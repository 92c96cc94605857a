import platform

from fastapi import APIRouter

router = APIRouter(prefix="/admin")


@router.get("/diagnostics")
def diagnostics() -> dict[str, str]:
    return {"host": platform.node(), "python": platform.python_version()}
