"""All the pages' routes as one router, and signing in."""

from fastapi import APIRouter, Request, Response

from app.http.dependencies import Shared
from app.web import conflicts, dashboard, documents, history, notes, originals, reshaping, runs, search, wiki
from app.web.rendering import redirect, render_bare

router = APIRouter(include_in_schema=False)
for view in (notes, runs, wiki, reshaping, originals, search, history, conflicts, dashboard, documents):
    router.include_router(view.router)


@router.get("/sign-in")
def sign_in(request: Request, shared: Shared, next: str = "/", failed: bool = False) -> Response:
    if not shared.settings.token:
        return redirect("/")
    return render_bare(request, "sign_in.html", next=next, failed=failed)
