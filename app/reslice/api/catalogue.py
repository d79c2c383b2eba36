"""`GET /rules` and `GET /examples`."""

from fastapi.routing import APIRoute

from reslice.api.replies import api_router
from reslice.examples import Example, RuleEntry, catalogue, gallery

router = api_router(APIRoute)


@router.get("/rules")
async def rules() -> list[RuleEntry]:
    """Every rule, in the order tried, with an example that applies and one that does not."""
    return catalogue()


@router.get("/examples")
async def examples() -> list[Example]:
    """The gallery. Each example's `request` can be posted to its `endpoint`."""
    return gallery()
