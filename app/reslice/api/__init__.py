"""The REST API."""

from reslice.api import advice, audit, catalogue, check, export, rewrite, track, views

ROUTERS = [part.router for part in (rewrite, views, check, audit, track, advice, export, catalogue)]
