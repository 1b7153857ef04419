"""The baseline: T5-small in stock transformers, fp32, the first 512 tokens, length-sorted batches of 8."""

import json
import sys

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

CHECKPOINT = "google-t5/t5-small"
INSTRUCTION = "Distinguish whether the following text is written by a human: "


@torch.inference_mode()
def main(path: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(CHECKPOINT)
    model = T5ForConditionalGeneration.from_pretrained(CHECKPOINT).eval()
    words = tokenizer.convert_tokens_to_ids(["▁positive", "▁negative"])
    with open(path, encoding="utf-8") as file:
        texts = sorted(
            (INSTRUCTION + case[key] for case in map(json.loads, file) for key in ("text1", "text2")), key=len
        )
    for start in range(0, len(texts), 8):
        batch = tokenizer(texts[start : start + 8], truncation=True, max_length=512, padding=True, return_tensors="pt")
        logits = model(**batch, decoder_input_ids=torch.zeros(len(batch["input_ids"]), 1, dtype=torch.long)).logits
        print(logits[:, 0, words].softmax(-1).tolist())


if __name__ == "__main__":
    main(sys.argv[1])
