"""Sentence embeddings through ONNX, for secrets that are told in other words."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from provstore.errors import SetupError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_THRESHOLD = 0.5

_WORDS = 40


class OnnxEmbedder:
    """`name` is a Hugging Face model or a folder, with `onnx/model.onnx` and `tokenizer.json`."""

    def __init__(self, name: str = DEFAULT_MODEL, threshold: float = DEFAULT_THRESHOLD) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError as error:
            raise SetupError(
                f"Semantic detection needs `{error.name}`, which is not installed.",
                remedy="Install it: pip install 'provstore[embeddings]'",
            ) from None
        self.name, self.threshold = name, threshold
        tokenizer: Any = Tokenizer.from_file(self._file("tokenizer.json"))
        # From version 1 it must be compiled, and `transformers` still installs an earlier one.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # sentences are short, and threads only contend
        self._session = onnxruntime.InferenceSession(self._file("onnx/model.onnx"), options)
        self._vectors = lru_cache(maxsize=2**15)(self._embed)

    def similarities(self, passage: str, statements: Sequence[str]) -> list[float]:
        """Cosines. A long passage is read in overlapping parts, and counts by the nearest."""
        parts = self._vectors(passage)
        return [max(float(part @ self._vectors(s)[0]) for part in parts) for s in statements]

    def _embed(self, text: str) -> list[Any]:
        words = text.split()
        starts = range(0, max(len(words) - _WORDS // 2, 1), _WORDS // 2)
        return [self._mean_of(" ".join(words[start : start + _WORDS])) for start in starts]

    def _mean_of(self, text: str) -> Any:
        tokens = self._tokenizer.encode(text)
        ids = tokens.ids[: sum(tokens.attention_mask)]  # without the padding
        given = {
            "input_ids": ids,
            "attention_mask": [1] * len(ids),
            "token_type_ids": [0] * len(ids),
        }
        inputs = {each.name: [given[each.name]] for each in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / (mean @ mean) ** 0.5

    def _file(self, path: str) -> str:
        from huggingface_hub import hf_hub_download

        try:
            if Path(self.name).is_dir():
                return str(Path(self.name, path).resolve(strict=True))
            return str(hf_hub_download(self.name, path))
        except Exception as error:
            raise SetupError(
                f"Cannot get {path} of the model {self.name!r} ({type(error).__name__}).",
                remedy="Name a Hugging Face model, or a folder, that has it.",
            ) from error
