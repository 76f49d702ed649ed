"""How far the seed moves the dimension of each of GPT-2's layers. It downloads the model."""

import argparse
import ast
import re
import sysconfig
from pathlib import Path

import intdim
import numpy as np
import torch
from timing import print_header, print_row
from transformers import AutoModel, AutoTokenizer

MODEL, N_SEEDS = "openai-community/gpt2", 4
#: The pool and the number of texts. The most tokens are enough to be sampled.
CASES = ("mean", 5200), ("tokens", 1000), ("tokens", 5200)


def sentences(count: int) -> list[str]:
    """From the docstrings of the standard library."""
    found, library = set(), Path(sysconfig.get_path("stdlib"))
    for path in [*library.glob("*.py"), *library.glob("[!t]*/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                prose = " ".join((ast.get_docstring(node) or "").split())
                found.update(re.findall(r"(?:^|(?<=\. ))[A-Z][^.=>]{40,200}\.", prose))
    return np.random.default_rng(0).permutation(sorted(found))[:count].tolist()


def hidden_states(name: str, texts: list[str]) -> tuple[list[torch.Tensor], torch.Tensor]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    tokenizer.pad_token = tokenizer.eos_token
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=24, return_tensors="pt")
    with torch.no_grad():
        batches = [
            model(ids, output_hidden_states=True, use_cache=False).hidden_states
            for ids in inputs.input_ids.split(100)
        ]
    return [torch.cat(layer) for layer in zip(*batches, strict=True)], inputs.attention_mask


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    layers, mask = hidden_states(parser.parse_args().model, sentences(max(n for _, n in CASES)))
    print_header("pool", "rows", "highest / lowest - 1, for each layer")
    for pool, n_texts in CASES:
        some = [layer[:n_texts] for layer in layers]
        results = [
            intdim.profile(some, mask=mask[:n_texts], pool=pool, random_state=seed)
            for seed in range(N_SEEDS)
        ]
        table = np.array([result.dimensions for result in results])
        moves = table.max(axis=0) / table.min(axis=0) - 1
        print_row([pool, results[0].members[0].n_rows, " ".join(f"{x:.1%}" for x in moves)])


if __name__ == "__main__":
    main()
