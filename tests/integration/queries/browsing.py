"""The console over plain HTTP, as a browser without a window would use it."""

import re

import httpx


def hidden(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page.text)[1].replace("&#34;", '"')


class Visitor(httpx.Client):
    def __init__(self, client):
        super().__init__(base_url=f"{client.url}/console", follow_redirects=True, timeout=120)
        self._token = client.token

    def __enter__(self):
        super().__enter__()
        self.form_token = hidden(self.post("/sign-in", data={"token": self._token}), "form_token")
        return self

    def submit(self, path, **fields):
        return self.post(path, data={"form_token": self.form_token} | fields)
