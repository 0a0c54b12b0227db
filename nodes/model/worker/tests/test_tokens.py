from colieeflow_worker import tokens
from common import MINILM, TEXTS, folder
from transformers import AutoTokenizer


class Watched:
    """A tokenizer that lists the texts that it is given."""

    def __init__(self):
        self.tokenizer, self.texts = AutoTokenizer.from_pretrained(folder(MINILM)), []

    def __getattr__(self, name):
        return getattr(self.tokenizer, name)

    def __call__(self, texts, **options):
        self.texts += texts
        return self.tokenizer(texts, **options)


def test_a_text_is_tokenised_once():
    watched = Watched()
    counter = tokens.Counter(watched)
    counter.count(TEXTS[:2])
    counter.count(TEXTS[:1])
    counted = counter.count(TEXTS)
    assert sorted(watched.texts) == sorted(TEXTS)
    assert [len(counted[text]) for text in TEXTS] == [len(watched.tokenize(text)) for text in TEXTS]


def test_the_oldest_text_is_forgotten_first(monkeypatch):
    monkeypatch.setattr(tokens, "REMEMBERED_TOKENS", 2 * tokens.ENTRY_TOKENS + 2)
    watched = Watched()
    counter = tokens.Counter(watched)
    for text in ("one", "two", "three", "two", "one"):
        counter.count([text])
    assert watched.texts == ["one", "two", "three", "one"]
    # A request may hold more than is remembered.
    counted = counter.count(TEXTS)
    assert [len(counted[text]) for text in TEXTS] == [len(watched.tokenize(text)) for text in TEXTS]
