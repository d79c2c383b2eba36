"""The REST API."""

from fastapi import APIRouter

from reslice.api import advice, audit, catalogue, check, export, rewrite, track, views
from reslice.api.replies import FAILURES

router = APIRouter(responses=FAILURES)
for part in (rewrite, views, check, audit, track, advice, export, catalogue):
    router.include_router(part.router)
