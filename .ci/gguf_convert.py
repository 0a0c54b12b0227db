"""Converts three small Hugging Face models to GGUF, for the tests against llama-server."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Config = dict[str, Any]
Tensors = dict[str, NDArray[np.float32]]


def read_json(model: str, name: str) -> Config:
    content: Config = json.loads(Path(hf_hub_download(model, name)).read_text(encoding="utf-8"))
    return content


def read_tensors(model: str) -> Tensors:
    """Reads safetensors directly, because its numpy loader has no bfloat16."""
    data = Path(hf_hub_download(model, "model.safetensors")).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    tensors = {}
    for name, entry in json.loads(data[8:start]).items():
        if entry.get("dtype") in ("F32", "BF16"):
            raw = data[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
            if entry["dtype"] == "BF16":
                raw = (np.frombuffer(raw, np.uint16).astype(np.uint32) << 16).tobytes()
            tensors[name] = np.frombuffer(raw, np.float32).reshape(entry["shape"])
    return tensors


def begin(path: Path, architecture: str, config: Config) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    return writer


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def vocabulary(tokenizer: Config) -> tuple[list[str], list[gguf.TokenType]]:
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    return tokens, [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]


def convert_bert(model: str, path: Path, pooling: gguf.PoolingType) -> None:
    config = read_json(model, "config.json")
    writer = begin(path, "bert", config)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(pooling)
    tokens, types = vocabulary(read_json(model, "tokenizer.json"))
    writer.add_tokenizer_model("bert")
    # llama.cpp marks the pieces that start a word, where WordPiece marks those that continue one.
    pieces = [t[2:] if t.startswith("##") else "\u2581" + t for t in tokens]
    writer.add_token_list(
        [t if kind == gguf.TokenType.CONTROL else p for t, p, kind in zip(tokens, pieces, types, strict=True)]
    )
    writer.add_token_types(types)
    writer.add_bos_token_id(tokens.index("[CLS]"))
    writer.add_eos_token_id(tokens.index("[SEP]"))
    writer.add_sep_token_id(tokens.index("[SEP]"))
    writer.add_unk_token_id(tokens.index("[UNK]"))
    writer.add_token_type_count(config["type_vocab_size"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    head = {"pooler.dense": "cls", "classifier": "cls.output"}
    for name, tensor in read_tensors(model).items():
        layer, _, kind = name.removeprefix("bert.").rpartition(".")
        if layer not in head or pooling == gguf.PoolingType.RANK:
            writer.add_tensor(f"{head.get(layer) or names.get_name(layer)}.{kind}", tensor)
    finish(writer)


def convert_llama(model: str, path: Path) -> None:
    config, tokenizer = read_json(model, "config.json"), read_json(model, "tokenizer.json")
    writer = begin(path, "llama", config)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokens, types = vocabulary(tokenizer)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(model, "tokenizer_config.json")["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in read_tensors(model).items():
        if count := heads.get(name.split(".")[-2]):
            # The rotary embedding pairs neighbouring rows in llama.cpp, and the two halves in transformers.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        target = f"{names.get_name(name.removesuffix('.weight'))}.weight"
        writer.add_tensor(target, tensor.astype(np.float16) if tensor.ndim == 2 else tensor)
    finish(writer)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    convert_bert("sentence-transformers/all-MiniLM-L6-v2", folder / "embed.gguf", gguf.PoolingType.MEAN)
    convert_bert("cross-encoder/ms-marco-MiniLM-L6-v2", folder / "rerank.gguf", gguf.PoolingType.RANK)
    convert_llama("HuggingFaceTB/SmolLM2-135M-Instruct", folder / "chat.gguf")
