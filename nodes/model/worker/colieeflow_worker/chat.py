"""Generation, with causal and sequence-to-sequence models."""

from transformers import LogitsProcessorList

from . import batching, loading, sampling, tokens
from .protocol import Json, Request

DEFAULT_REPLY_TOKENS = 1024
# Decoding is bound by reading the weights, so even a CPU gains from wide batches.
BATCH_TOKENS = {"cpu": 8192}


class Generator:
    def __init__(self, request: Request) -> None:
        self.model = loading.language_model(request)
        self.tokenizer = loading.tokenizer(request)
        self.counter = tokens.Counter(self.tokenizer)
        self.limit = loading.max_length(request.model, self.model.config, self.tokenizer)
        self.causal = not self.model.config.is_encoder_decoder
        ends = self.model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id]
        self.ends: list[int] = [end for end in ends if end is not None]

    def render(self, messages: list[Json], thinking: bool | None) -> list[int]:
        if not self.tokenizer.chat_template:
            return list(self.tokenizer("\n\n".join(m["content"] for m in messages))["input_ids"])
        switches = {} if thinking is None else {"enable_thinking": thinking}
        text = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False, **switches)
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    def prompt(self, messages: list[Json], thinking: bool | None, room: int) -> tuple[list[int], int]:
        """Returns the prompt's tokens and how many were cut.

        The cut comes from the middle of the longest messages, since instructions and questions stand at the ends.
        """
        counted = self.counter.count(m["content"] for m in messages)
        texts = [counted[m["content"]] for m in messages]
        lengths = kept = [len(text) for text in texts]
        while True:
            contents = [
                text.text if n == len(text) else text.first(n // 2) + text.last(n - n // 2)
                for text, n in zip(texts, kept, strict=True)
            ]
            ids = self.render([m | {"content": c} for m, c in zip(messages, contents, strict=True)], thinking)
            if len(ids) <= room:
                return ids, sum(lengths) - sum(kept)
            if sum(kept) <= len(ids) - room:
                raise ValueError(f"the chat template alone fills the {room} tokens left for the prompt")
            kept = tokens.share(lengths, sum(kept) - (len(ids) - room))

    def choices(self, texts: list[str]) -> dict[str, list[int]]:
        # The end token keeps one choice from being the start of another.
        ids = {text: self.tokenizer(f"\n{text}", add_special_tokens=False)["input_ids"] for text in texts}
        if len({tuple(row) for row in ids.values()}) < len(ids):
            raise ValueError(f"the model's vocabulary cannot tell these choices apart: {', '.join(texts)}")
        return {text: row + self.ends[:1] for text, row in ids.items()}

    def generate(self, prompts: list[list[int]], replies: list[sampling.Reply], options: Json) -> list[sampling.Reply]:
        picker = sampling.Picker(replies, sampling.warpers(options, self.model.generation_config))
        self.model.generate(
            **batching.inputs(prompts, self.tokenizer.pad_token_id, self.model.device, left=self.causal),
            logits_processor=LogitsProcessorList([picker]),
            do_sample=False,
            num_beams=1,
            max_new_tokens=max(reply.limit + longest(reply.choices) for reply in replies),
            eos_token_id=self.ends,
            pad_token_id=self.ends[0],
        )
        return replies

    def text(self, reply: sampling.Reply) -> str:
        free: str = self.tokenizer.decode(reply.free, skip_special_tokens=True).strip()
        return f"{free}\n{reply.choice}".strip()


def longest(choices: dict[str, list[int]]) -> int:
    return max(map(len, choices.values()), default=0)


def chat(request: Request) -> list[Json]:
    generator, options = loading.held(request, Generator), request.options
    wanted = options.get("max_tokens") or DEFAULT_REPLY_TOKENS
    # A causal model's reply shares the window with its prompt, and is promised at most half of it.
    reply_tokens = min(wanted, generator.limit // 2) if generator.causal else wanted
    prompts, cuts, replies = [], [], []
    for item in request.items:
        choices = generator.choices(item.get("choices") or [])
        room = generator.limit - (reply_tokens + longest(choices) if generator.causal else 0)
        ids, cut = generator.prompt(item["messages"], options.get("thinking"), room)
        prompts.append(ids)
        cuts.append(cut)
        replies.append(sampling.Reply(item.get("seed", 0), reply_tokens, generator.ends, choices))
    batching.in_batches(
        [len(ids) + reply_tokens for ids in prompts],
        generator.model.device,
        lambda batch: generator.generate([prompts[i] for i in batch], [replies[i] for i in batch], options),
        tokens=BATCH_TOKENS.get(generator.model.device.type, 65536),
    )
    return [
        {
            "text": generator.text(reply),
            "finish": reply.finish,
            "tokens": len(ids),
            "output_tokens": len(reply.free) + len(reply.forced),
            "cut": cut,
        }
        for ids, cut, reply in zip(prompts, cuts, replies, strict=True)
    ]
