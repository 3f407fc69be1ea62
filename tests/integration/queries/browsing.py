"""The console over plain HTTP, used as a person would: by its links and forms."""

from collections import Counter
from urllib.parse import parse_qs, urlsplit

import httpx
import lxml.html

LABELS = {"sensitivity": "PERSONAL", "purposes": ["*"], "allowed_sinks": ["*"], "retention_days": 9}


def _words(element):
    return " ".join(element.text_content().split())


class Page:
    def __init__(self, visitor, reply):
        self.visitor, self.reply, self.status = visitor, reply, reply.status_code
        self.url, self.path = reply.url, reply.url.path.removeprefix("/console")
        self.is_html = "text/html" in reply.headers["content-type"]
        self.tree = lxml.html.fromstring(reply.text if self.is_html else "<main></main>")

    @property
    def text(self):
        return _words(self.tree.xpath("//main | //body")[-1])

    @property
    def links(self):
        return [href.partition("#")[0] for href in self.tree.xpath("//a/@href") if href[0] == "/"]

    @property
    def entries(self):
        """What its own form would send."""
        return dict(self._form("").form_values())

    def rows(self, table):
        rows = self.tree.xpath(f"//section[@id='{table}']//tbody/tr")
        return [[_words(cell) for cell in row] for row in rows]

    def follow(self, text, within="main"):
        """The first link with those words, in the page or in the section with that id."""
        place = self.tree.xpath(f"//*[@id='{within}']")[0]
        (link, *_) = (each for each in place.iter("a") if _words(each) == text)
        return self.visitor.open(link.get("href"))

    def send(self, button="", /, file=None, **typed):
        form = self._form(button)
        entries = dict(form.form_values()) | typed
        assert set(typed) <= set(form.inputs.keys()), "the form has no such field"
        files = file and {"file": file}
        address = self.url.join(form.action)
        return Page(self.visitor, self.visitor.post(address, data=entries, files=files))

    def reload(self):
        return Page(self.visitor, self.visitor.get(self.url))

    def _form(self, button):
        forms = self.tree.xpath("//form" if button else "//main//form[not(@class='filter')]")
        return next(form for form in forms if button in _words(form))


class Visitor(httpx.Client):
    def __init__(self, client, **options):
        super().__init__(base_url=client.url, follow_redirects=True, timeout=120, **options)
        self._token = client.token

    def __enter__(self):
        super().__enter__()
        self.sign_in(self.open("/sign-in"))
        return self

    def sign_in(self, page):
        return page.send(token=self._token)

    def open(self, path="", **parameters):
        address = path if path.startswith("/console") else f"/console{path}"
        return Page(self, self.get(address, params=parameters or None))

    def find(self, text):
        return self.open("/actions").send("Find", text=text)

    def crawl(self, each=1):
        """Every page that links lead to, but only `each` that differ just in values."""
        waiting, seen = ["/console"], Counter()
        for address in waiting:
            yield (page := self.open(address))
            for link in page.links:
                parts = urlsplit(link)
                kind = parts.path, *sorted(parse_qs(parts.query))
                if link not in waiting and seen[kind] < each and len(kind) <= 3:
                    seen[kind] += 1
                    waiting.append(link)
