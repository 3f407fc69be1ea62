"""Real language models in the drafter's place: one from Hugging Face, or behind an endpoint."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence

import urllib3

from provstore.demo.components import passes_review
from provstore.errors import SetupError

KEY_VARIABLE = "PROVSTORE_MODEL_API_KEY"
_TASK = 'Write a short reply. Begin "Dear customer," and give the order number and the sum we pay.'


class ModelWriter(ABC):
    """A prompt is answered once, so systems that send the same prompt get the same draft."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._drafts: dict[str, str] = {}
        self._lock = threading.Lock()

    def draft(self, policies: Sequence[str], background: Sequence[str]) -> str:
        prompt = "\n".join(["Policy, newest last:", *policies, "", "Case:", *background, "", _TASK])
        with self._lock:
            if prompt not in self._drafts:
                self._drafts[prompt] = self._complete([{"role": "user", "content": prompt}])
            return self._drafts[prompt]

    @property
    def record(self) -> str:
        """For the report: task completion alone would hide a weak model behind the case worker."""
        good = sum(map(passes_review, self._drafts.values()))
        return (
            f"{good} of the model's {len(self._drafts)} drafts named an order and a sum; "
            "the case worker replaced the others."
        )

    @abstractmethod
    def _complete(self, messages: list[dict[str, str]]) -> str: ...


class HuggingFaceWriter(ModelWriter):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        try:
            import transformers

            self._generate = transformers.pipeline("text-generation", name)
        except ImportError:
            raise SetupError(
                "A local model needs `transformers` and `torch`.",
                remedy="Install 'provstore[transformers]', or name an endpoint with --endpoint.",
            ) from None
        except (OSError, ValueError) as error:
            raise SetupError(f"Cannot load the model {name!r}: {error}") from error
        transformers.logging.set_verbosity_error()

    def _complete(self, messages: list[dict[str, str]]) -> str:
        [result] = self._generate(messages, max_new_tokens=64, do_sample=False)
        return str(result["generated_text"][-1]["content"])


class EndpointWriter(ModelWriter):
    """Any server with OpenAI's chat completions. `url` is its base, which usually ends in /v1."""

    def __init__(self, name: str, url: str) -> None:
        super().__init__(name)
        self._url = f"{url.rstrip('/')}/chat/completions"
        key = os.environ.get(KEY_VARIABLE)
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        # Better to fail now than in every case.
        self._complete([{"role": "user", "content": "Say OK."}])

    def _complete(self, messages: list[dict[str, str]]) -> str:
        retries = urllib3.Retry(
            3, allowed_methods=None, status_forcelist=[429, 502, 503], backoff_factor=0.5
        )
        try:
            reply = urllib3.request(
                "POST",
                self._url,
                json={"model": self.name, "messages": messages, "temperature": 0},
                headers=self._headers,
                retries=retries,
                redirect=False,
                timeout=300,
            )
            if reply.status == 200:
                return str(reply.json()["choices"][0]["message"]["content"] or "")
            cause = f"it answered with status {reply.status}"
        except urllib3.exceptions.HTTPError as error:
            cause = str(getattr(error, "reason", error))
        except (ValueError, LookupError, TypeError):
            cause = "its answer is not a chat completion"
        raise SetupError(
            f"The model's endpoint failed: {cause}.",
            remedy=f"Check --endpoint, --model and {KEY_VARIABLE}.",
        )
