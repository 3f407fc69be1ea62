"""What every page starts from: who is signed in, what was asked, and how to show the answer."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, TypeAlias
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from provstore.errors import InvalidRequest, NotFound
from provstore.model.access import Caller
from provstore.server.console import form_tokens
from provstore.server.console.access import ACCESS
from provstore.server.console.markup import ROOT, TEMPLATES, address
from provstore.server.console.naming import Names
from provstore.server.console.tables import Table
from provstore.server.graph.connection import Row
from provstore.server.service.admin import drafts
from provstore.server.service.browsing.found import Found
from provstore.server.state import Store

COOKIE = "provstore_session"
LISTED_ROWS = 1_000
DOWNLOADED_ROWS = 100_000

Fields: TypeAlias = dict[str, list[str]]


@dataclass
class Visit:
    http: Request
    fields: Fields
    """The address's parameters, and those of the question that its `asked` stands for."""
    signed_in: Caller | None = None
    said: str = ""
    """What the form that led here has done."""
    names: Names = field(default_factory=Names)
    _tables: dict[str, Table] = field(default_factory=dict)

    @cached_property
    def store(self) -> Store:
        """A changed policy makes a new one, which this request must not see."""
        store: Store = self.http.app.state.store
        return store

    @property
    def caller(self) -> Caller:
        assert self.signed_in, "only a page that is open to all has no caller"
        return self.signed_in

    @property
    def asking(self) -> tuple[Store, Caller]:
        return self.store, self.caller

    @property
    def owner(self) -> drafts.Owner:
        return drafts.Owner(self.caller.tenant, self.caller.name)

    @property
    def session(self) -> str:
        return self.http.cookies.get(COOKIE, "")

    @property
    def form_token(self) -> str:
        return form_tokens.issue(self.store.keys, self.owner, self.session)

    @property
    def path(self) -> str:
        return self.http.url.path.removeprefix(ROOT)

    def may(self, path: str) -> bool:
        return ACCESS[path].allows(self.store.policy, self.caller)

    def exactly(self, name: str) -> str:
        return self.fields.get(name, [""])[-1]

    def text(self, name: str) -> str:
        return self.exactly(name).strip()

    def lines(self, name: str) -> list[str]:
        return lines_of(self.fields.get(name, ()))

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(text) if (text := self.text(name)) else None
        except ValueError:
            raise InvalidRequest("Write a date as 2027-01-31.", remedy="", field=name) from None

    def rows_for(self, table: str, usual: int = LISTED_ROWS) -> int:
        return DOWNLOADED_ROWS if self.text("download") == table else usual

    def here(self, **changes: Any) -> str:
        """This page's address. A parameter that is changed to None is left out."""
        given = self.http.query_params
        kept: Row = {name: given.getlist(name) for name in given if name != "done"}
        return address(self.path, **kept | changes)

    def note_typed(self, own_ids: Sequence[str]) -> None:
        keys, tenant = self.store.keys, self.caller.tenant
        typed = {keys.pseudonym(tenant, id_): id_ for id_ in own_ids}
        self.names.typed |= {name: id_ for name, id_ in typed.items() if name != id_}

    async def keep_for(self, path: str, seconds: int = drafts.SECONDS, /, **result: Any) -> str:
        """The address at which `path` shows a result, as often as it is opened."""
        await drafts.keep(self.store, self.owner, key := new_key(), {path: result}, seconds)
        return address(path, kept=key)

    async def kept(self) -> Row:
        draft = await drafts.find(self.store, self.owner, self.text("kept"))
        if not (draft and self.path in draft):
            raise gone()
        return dict(draft[self.path])

    def table(
        self, name: str, columns: Sequence[str], rows: Found | Sequence[Row], named: bool, size: int
    ) -> Table:
        found = rows if isinstance(rows, Found) else Found([*rows])
        page = self.text(f"{name}.page")
        self._tables[name] = Table(
            name,
            columns,
            *found,
            shown=self.names.within if named else lambda value: value,
            wanted=self.text(f"{name}.filter"),
            order=self.exactly(f"{name}.sort"),
            page=int(page) if page.isdecimal() and len(page) < 10 else 0,
            size=size,
        )
        return self._tables[name]

    async def page(self, template: str, /, **values: Any) -> Response:
        """The page, or else the one of its tables that the address asks to download."""
        status = values["error"]["status"] if values.get("error") else 200
        while True:
            html = TEMPLATES.get_template(f"{template}.html").render(visit=self, **values)
            table = self._tables.get(self.text("download"))
            response = _csv_file(table) if table else HTMLResponse(html, status)
            if not (self.signed_in and await self.names.learn(*self.asking, ROOT + self.path)):
                return response


def new_key() -> str:
    return secrets.token_urlsafe(16)


def lines_of(values: Sequence[str]) -> list[str]:
    lines = (line.strip() for value in values for line in value.split("\n"))
    return list(dict.fromkeys(filter(None, lines)))


def gone() -> NotFound:
    return NotFound(
        "What this page showed is kept only for a while, and only for whoever asked.",
        remedy="Nothing was done. Please start again.",
    )


def go_to(to: str) -> Response:
    return RedirectResponse(to, 303)


def download(response: Response, file_name: str) -> Response:
    name = quote(file_name, safe="")
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{name}"
    return response


def _csv_file(table: Table) -> Response:
    """A file has no other place to say that it is cut short than its name."""
    cut = f"-only-first-{len(table.rows)}-rows" if table.is_cut else ""
    # Without the byte-order mark, Excel would not read it as UTF-8.
    content = Response(table.to_csv().encode("utf-8-sig"), media_type="text/csv")
    return download(content, f"{table.name}{cut}.csv")
