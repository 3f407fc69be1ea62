"""Two customers share one Qdrant collection. Each gets their own answer; one is erased.

It also needs: pip install langchain-qdrant huggingface-hub onnxruntime tokenizers
"""

from pathlib import Path
from tempfile import mkdtemp

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import SimpleChatModel
from langchain_qdrant import QdrantVectorStore
from tokenizers import Tokenizer

import provstore
from provstore.integrations.langchain import GovernedChatModel, GovernedVectorStore, object_id_of
from provstore.integrations.workers import work

POLICY = """
[sinks.model]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"

[sinks.index]
purposes = ["support"]
maximum_sensitivity = "PERSONAL"
minimum_integrity = "UNTRUSTED"
payload = "full"
connector = { kind = "worker" }
"""

MODEL = "Xenova/all-MiniLM-L6-v2"
NOTES = {
    "ada": ["My card was charged twice for the kettle.", "Please leave parcels with the porter."],
    "bob": ["You billed me two times for one toaster.", "I am moving to Leeds in May."],
}


class MiniLM(Embeddings):
    """Sentence embeddings from a small model, which is downloaded on first use."""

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


class Quoting(SimpleChatModel):
    """Stands in for a hosted model, so that the example needs no key. It quotes its best source."""

    @property
    def _llm_type(self):
        return "quoting"

    def _call(self, messages, *args, **kwargs):
        return f"You wrote: {messages[0].text.splitlines()[0]}"


policy = Path(mkdtemp(), "policy.toml")
policy.write_text(POLICY)
client = provstore.local(policy)
qdrant = QdrantVectorStore.from_texts([], MiniLM(), location=":memory:", collection_name="notes")
index = GovernedVectorStore(qdrant, sink="index")
model = GovernedChatModel(Quoting(), sink="model")


def serving(customer):
    return client.scope(subject=customer, purpose="support", retention_days=90)


def answer(question):
    notes = index.as_retriever(search_kwargs={"k": 2}).invoke(question)
    context = "\n".join(note.page_content for note in notes) or "nothing"
    return model.invoke([("system", context), ("human", question)])


for customer, notes in NOTES.items():
    with serving(customer):
        index.add_texts(notes)

answers = {}
for customer in NOTES:
    with serving(customer):
        answers[customer] = answer("Was there a duplicate payment?")
    print(f"{customer}: {answers[customer].text}")

sweep = client.erase("ada")
work(client, index)
print(f"Erasure of ada: {client.wait(sweep).state}")
print(f"Points left in Qdrant: {qdrant.client.count('notes').count}")
for customer, reply in answers.items():
    print(f"The answer to {customer} is {client.get(object_id_of(reply)).status}")
