from functools import partial
from typing import Annotated

from fastapi import Query

from evenhand.schemas.access import LogEntry, LogListing
from evenhand.schemas.base import Page
from evenhand.server.db import models
from evenhand.server.features.activity.service import read_page
from evenhand.server.web.auth import Admin, Running
from evenhand.server.web.lookup import view
from evenhand.server.web.routing import api_router

router = api_router("access")


@router.get("/log")
def list_log(caller: Admin, runtime: Running, query: Annotated[LogListing, Query()]) -> Page[LogEntry]:
    """Who created, read or erased what. Nothing can change or remove an entry."""
    return read_page(runtime, caller, models.LogEntry, query, partial(view, LogEntry))
