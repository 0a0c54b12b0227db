"""Real embeddings of passages from real cases, made once and kept."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness import Bench

BATCH = 128


@dataclass(frozen=True)
class Embedder:
    """A model whose embedding is the mean of its tokens. The last `layers` layers are kept, side by side."""

    name: str
    words: int = 8  # in a chunk; few enough for a CPU to embed them all
    prefix: str = ""
    layers: int = 1


def passages(bench: Bench, counts: NDArray[np.int64], size: int) -> list[str]:
    """Cuts one passage of counts[i] chunks of `size` words for each i, from places spread over the cases."""
    cases = sorted((bench.data() / "task1-irled" / "train" / "cases").glob("*.txt"))
    words = [word for case in cases for word in case.read_text(errors="replace").split()]
    places = np.random.default_rng(2).permutation(len(counts)) * (len(words) // len(counts))
    return [
        " ".join(words[start : start + size])
        for place, count in zip(places, counts, strict=True)
        for start in range(place, place + size * count, size)
    ]


def encode(embedder: Embedder, chunks: list[str]) -> NDArray[np.float32]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    model = AutoModel.from_pretrained(embedder.name, dtype=dtype).eval()
    tokens = AutoTokenizer.from_pretrained(embedder.name)([embedder.prefix + chunk for chunk in chunks])["input_ids"]
    lengths = np.array([len(ids) for ids in tokens])
    vectors = np.empty((len(chunks), embedder.layers * model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):  # chunks of one length need no padding
            same = np.flatnonzero(lengths == length)
            for rows in np.split(same, range(BATCH, len(same), BATCH)):
                states = model(torch.tensor([tokens[row] for row in rows]), output_hidden_states=True).hidden_states
                vectors[rows] = torch.cat(states[-embedder.layers :], dim=2).float().mean(dim=1).numpy()
    return vectors


def embed(bench: Bench, embedder: Embedder, counts: NDArray[np.int64], dim: int) -> NDArray[np.float32]:
    """Returns the last dim values of each chunk's vector, so that one pass gives both one layer and several."""
    path = bench.kept / f"{embedder.name.split('/')[1]}-{len(counts)}.npy"
    if not path.exists():
        draft = bench.scratch / path.name
        np.save(draft, encode(embedder, passages(bench, counts, embedder.words)))
        draft.rename(path)
    return np.array(np.load(path, mmap_mode="r")[:, -dim:])
