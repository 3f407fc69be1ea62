"""Sentence embeddings from all-MiniLM-L6-v2, run by ONNX Runtime. It is downloaded on first use."""

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from langchain_core.embeddings import Embeddings
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"


class MiniLM(Embeddings):
    def __init__(self):
        tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        # Only from version 1 must it be compiled.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        encoded = self._tokenizer.encode(text)
        inputs = {
            "input_ids": numpy.array([encoded.ids]),
            "attention_mask": numpy.array([encoded.attention_mask]),
            "token_type_ids": numpy.array([encoded.type_ids]),
        }
        tokens = self._session.run(None, inputs)[0][0]
        vector = numpy.average(tokens, axis=0, weights=encoded.attention_mask)
        return (vector / numpy.linalg.norm(vector)).tolist()
