"""`POST /check`."""

from fastapi import APIRouter

router = APIRouter()
