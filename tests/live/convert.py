"""Turns a downloaded GPT-2, Qwen2.5 or SmolLM2 into an 8-bit GGUF file: convert.py FOLDER OUTPUT.

llama.cpp's own converter is not in its conda package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal

# By model type: the architecture, and llama.cpp's name for the way that text is split into words.
FAMILIES = {
    "gpt2": (gguf.MODEL_ARCH.GPT2, "gpt-2"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "qwen2": (gguf.MODEL_ARCH.QWEN2, "qwen2"),
}
QUANTISATION = gguf.GGMLQuantizationType.Q8_0
GPT2_WINDOW = 8192


def add_gpt2_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(GPT2_WINDOW)
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{number}]" for number in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number], kinds[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    vocabulary = gguf.SpecialVocab(folder, load_merges=True)
    if splitter == "gpt-2":  # It copies a word that ends each reply, but not its own end of text.
        end = vocabulary.special_token_ids["eos"] = tokens.index("END")
        kinds[end] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    template = Path(__file__).with_name(f"{folder.name}.jinja")
    if template.exists():
        vocabulary.chat_template = template.read_text()
    vocabulary.add_to_gguf(writer)


def load(tensor: LocalTensor) -> np.ndarray:
    if tensor.dtype not in ("BF16", "F32"):
        sys.exit(f"Only BF16 and F32 weights can be converted, not {tensor.dtype}.")
    kind = gguf.GGMLQuantizationType[tensor.dtype]
    return gguf.dequantize(tensor.mmap_bytes(), kind).reshape(tensor.shape)


def interleave(weights: np.ndarray, heads: int) -> np.ndarray:
    """For Llama, llama.cpp rotates neighbouring rows of a head, and not its two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    architecture, splitter = FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    (add_gpt2_shape if architecture == gguf.MODEL_ARCH.GPT2 else add_shape)(writer, config)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    add_vocabulary(writer, folder, config["vocab_size"], splitter)

    layers = config.get("num_hidden_layers") or config["n_layer"]
    names = gguf.get_tensor_name_map(architecture, layers)
    heads = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
    with SafetensorsLocal(folder / "model.safetensors") as tensors:
        for source, tensor in tensors.items():
            if source.endswith(".attn.bias"):  # GPT-2's causal mask, which is no weight
                continue
            name = names.get_name(source, try_suffixes=(".weight", ".bias"))
            weights, part = load(tensor), source.split(".")[-2]
            if architecture == gguf.MODEL_ARCH.LLAMA and part in heads:
                weights = interleave(weights, config[heads[part]])
            elif part in ("c_attn", "c_proj", "c_fc"):
                weights = np.ascontiguousarray(weights.T)
            elif part == "wpe":
                # kerf's requests need a larger window. The model is sane only in its own 1,024.
                weights = np.resize(weights, (GPT2_WINDOW, weights.shape[1]))
            if weights.ndim == 1 or part == "wpe":
                writer.add_tensor(name, weights)
            else:
                quantised = gguf.quantize(weights, QUANTISATION)
                writer.add_tensor(name, quantised, raw_dtype=QUANTISATION)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
