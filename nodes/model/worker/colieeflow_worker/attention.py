"""QRHead: scores documents by the attention that a query pays them (Zhang et al. 2025, arXiv:2506.09944).

The prompt goes through the model a slice at a time, and weights are worked out only for the last rows and the chosen
heads. So memory grows with the prompt's length, and not with its square.
"""

import contextlib
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, AutoModelForCausalLM, DynamicCache
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from . import cpu, loading, tokens
from .protocol import Fatal, Json, Request

Head = tuple[int, int]

SLICE_TOKENS = 512
NULL_QUERY = "N/A"
# The authors' wording, on which the published heads were detected.
OPENING = " Here are some paragraphs:"
ASKING = "Please find information that are relevant to the following query in the paragraphs above."


@dataclass(frozen=True)
class Frame:
    start: str
    separator: str
    end: str


LLAMA = Frame(
    "<|start_header_id|>user<|end_header_id|>", " \n\n", "<|eot_id|><|start_header_id|>assistant<|end_header_id|>"
)
CHATML = Frame("<|im_start|>user", "\n\n", "<|im_end|>\n<|im_start|>assistant")


def frame_of(tokenizer: Any) -> Frame:
    if "<|start_header_id|>" in tokenizer.get_added_vocab():
        return LLAMA
    if "<|im_start|>" in tokenizer.get_added_vocab():
        return CHATML
    if not tokenizer.chat_template:
        return Frame("", "\n\n", "")
    turn = tokenizer.apply_chat_template(
        [{"role": "user", "content": "\0"}], add_generation_prompt=True, tokenize=False
    )
    start, end = turn.removeprefix(tokenizer.bos_token or "").split("\0")
    return Frame(start, "\n\n", end)


@dataclass(frozen=True)
class Prompt:
    context: list[int]
    spans: list[tuple[int, int]]  # each document's tokens in the context, with its number
    tail: list[int]
    null_tail: list[int]
    cut: int


class Prompter:
    def __init__(self, tokenizer: Any, limit: int) -> None:
        self.tokenizer, self.limit = tokenizer, limit
        self.counter, self.frame = tokens.Counter(tokenizer), frame_of(tokenizer)

    def fitted(self, query: str, documents: list[str], budget: int) -> Prompt:
        """Cuts the longest documents until the prompt fits. The query is promised half of the room."""
        counted = self.counter.count([query, *documents])
        texts = [counted[document] for document in documents]
        lengths = [min(len(text), budget or len(text)) for text in texts]
        room = len(counted[query]) + sum(lengths)
        while True:
            asked, rest = tokens.share([len(counted[query]), sum(lengths)], room)
            kept = tokens.share(lengths, rest)
            cut = len(counted[query]) + sum(map(len, texts)) - asked - sum(kept)
            prompt = self.build(
                counted[query].first(asked), [t.first(n) for t, n in zip(texts, kept, strict=True)], cut
            )
            excess = len(prompt.context) + max(len(prompt.tail), len(prompt.null_tail)) - self.limit
            if excess <= 0:
                return prompt
            room -= excess
            if room < 4 * len(documents):
                raise Fatal(f"{len(documents)} candidates do not fit in {self.limit} tokens: lower depth")

    def build(self, query: str, documents: list[str], cut: int) -> Prompt:
        text, places = self.frame.start + OPENING, []
        for number, document in enumerate(documents, 1):
            start = len(text) + len(self.frame.separator)
            text += f"{self.frame.separator}[{number}] {document}"
            places.append((start, len(text) - 1))
        encoded = self.tokenizer(text + self.frame.separator + self.tail(query), return_offsets_mapping=True)
        asking = encoded.char_to_token(len(text + self.frame.separator))
        null = self.tokenizer(text + self.frame.separator + self.tail(NULL_QUERY))["input_ids"]
        starts, ends = torch.tensor(encoded["offset_mapping"]).T
        spans = [(int((ends[:asking] <= first).sum()), int((starts[:asking] <= last).sum())) for first, last in places]
        return Prompt(encoded["input_ids"][:asking], spans, encoded["input_ids"][asking:], null[asking:], cut)

    def tail(self, query: str) -> str:
        return f"{ASKING}{self.frame.separator}Query: {query}{self.frame.end}"


class LastLayerDone(Exception):
    """Ends a pass at the deepest layer that has a chosen head."""


class Probe:
    """Travels with a pass, and keeps each chosen head's attention, summed over the rows."""

    def __init__(self, heads: list[Head], record: bool) -> None:
        self.heads, self.record = heads, record
        self.last = max(layer for layer, _ in heads)
        self.attention: dict[Head, torch.Tensor] = {}

    def visit(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, mask: torch.Tensor | None, scaling: float
    ) -> None:
        for head in (head for at, head in self.heads if self.record and at == layer):
            keys = key[0, head // (query.shape[1] // key.shape[1])]
            logits = query[0, head].float() @ keys.float().T * scaling
            if mask is not None:
                logits.masked_fill_(~mask[0, 0], -torch.inf)
            self.attention[layer, head] = logits.softmax(1).sum(0)
        if layer == self.last:
            raise LastLayerDone


def probed_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: Any,
    *,
    probe: Probe,
    **arguments: Any,
) -> Any:
    probe.visit(module.layer_idx, query, key, mask, arguments.get("scaling") or query.shape[-1] ** -0.5)
    return sdpa_attention_forward(module, query, key, value, mask, **arguments)


AttentionInterface.register("probed", probed_attention)
AttentionMaskInterface.register("probed", sdpa_mask)


class Reader:
    def __init__(self, request: Request) -> None:
        self.model = loading.pretrained(request, AutoModelForCausalLM, attn_implementation="probed")
        tokenizer, config = loading.tokenizer(request), self.model.config.get_text_config()
        self.prompter = Prompter(tokenizer, loading.max_length(request.model, config, tokenizer))
        self.heads = [(i, j) for i in range(config.num_hidden_layers) for j in range(config.num_attention_heads)]

    def feed(self, ids: list[int], cache: Any, heads: list[Head], record: bool) -> list[Probe]:
        probes = []
        for piece in torch.split(torch.tensor(ids, device=self.model.device), SLICE_TOKENS):
            probes.append(Probe(heads, record))
            with contextlib.suppress(LastLayerDone), cpu.fast_products(self.model.device):
                self.model(input_ids=piece[None], cache=cache, use_cache=True, probe=probes[-1])
        return probes

    def calibrated(self, prompt: Prompt, heads: list[Head]) -> torch.Tensor:
        """Returns, for each head and token of the context, the query's attention less the null query's."""
        cache = DynamicCache()
        self.feed(prompt.context, cache, heads, record=False)
        means = []
        for tail in (prompt.tail, prompt.null_tail):
            probes = self.feed(tail, cache, heads, record=True)
            sums = [torch.stack([probe.attention[head][: len(prompt.context)] for head in heads]) for probe in probes]
            means.append(torch.stack(sums).sum(0) / len(tail))
            cache.crop(-len(tail))
        return means[0] - means[1]


def document_scores(attention: torch.Tensor, spans: list[tuple[int, int]]) -> torch.Tensor:
    """Sums each row over each document, without the tokens that lie two deviations or more below its mean."""
    sums = []
    for start, end in spans:
        part = attention[:, start:end]
        floor = part.mean(1, keepdim=True) - 2 * part.std(1, keepdim=True)
        sums.append((part * (part > floor)).sum(1))
    return torch.stack(sums, 1)


@torch.inference_mode()
def attention(request: Request) -> list[Json]:
    """Scores each list by the given heads together or, when none is given, by every head alone."""
    reader = loading.held(request, Reader)
    chosen = [(layer, head) for layer, head in request.options["heads"]]
    if unknown := sorted(set(chosen) - set(reader.heads)):
        raise Fatal(
            "{} has no head {}-{}: its last is {}-{}".format(request.model.name, *unknown[0], *reader.heads[-1])
        )
    results = []
    for item in request.items:
        prompt = reader.prompter.fitted(item["query"], item["documents"], request.options.get("document_tokens", 0))
        rows = reader.calibrated(prompt, chosen or reader.heads)
        if rows.isnan().any():
            raise ValueError("the attention is not a number: try dtype bf16 or fp32")
        results.append(
            {
                "heads": [] if chosen else [{"layer": layer, "head": head} for layer, head in reader.heads],
                "scores": document_scores(rows.sum(0, keepdim=True) if chosen else rows, prompt.spans).tolist(),
                "tokens": len(prompt.context) + len(prompt.tail) + len(prompt.null_tail),
                "cut": prompt.cut,
            }
        )
    return results
