"""uvicorn's HTTP protocol with a limit on a request's head, which it would buffer without end."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEAD_BYTES = 2**20


class BoundedProtocol(HttpToolsProtocol):
    _buffered = 0

    def data_received(self, data: bytes) -> None:
        self._buffered += len(data)
        super().data_received(data)
        if self._buffered > HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request's line and headers are over {HEAD_BYTES} bytes.")

    def on_headers_complete(self) -> None:
        self._buffered = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._buffered = 0
        super().on_body(body)
