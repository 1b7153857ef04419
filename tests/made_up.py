"""Made-up texts in two styles that any model can tell apart, and a tiny T5 to learn them."""

import io
from random import Random

STYLES = [
    "my old dog ran off down the lane and we went after him but he was gone by tea so I sat on our wall",
    "moreover this comprehensive framework will foster the sustainable growth of diverse modern communities "
    "while ensuring that innovation remains crucial",
]
WORDS = [style.split() for style in STYLES]
TINY_RECIPE = """
[t5]
window = 48
window_lengths = [16, 32]
tokens_per_step = 256
learning_rate = 0.02
mining_after = 0.5
epochs = {epochs}

[ensemble]
vocabulary = 200
min_texts = 2
most_features = 1500
tree_features = 50
lightgbm = {{ n_estimators = 8, num_leaves = 4 }}
catboost = {{ iterations = 8, depth = 3 }}
"""


def text(label, seed, words=60):
    random = Random(f"{label} {seed}")
    return " ".join(random.choice(WORDS[label if random.random() < 0.8 else 1 - label]) for _ in range(words)) + "."


def rows(topics=100):
    return [
        {"id": f"{label}-{topic}", "text": text(label, topic), "label": label, "topic": f"t{topic}", "lang": "en"}
        for topic in range(topics)
        for label in (0, 1)
    ]


def save_tiny_t5(folder, **changes):
    import sentencepiece
    import torch
    from transformers import T5Config, T5ForConditionalGeneration

    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([row["text"] for row in rows()] + ["positive negative human?"] * 50),
        model_writer=pieces, model_type="word", vocab_size=100, hard_vocab_limit=False, character_coverage=1.0,
        pad_id=0, eos_id=1, unk_id=2, bos_id=-1, minloglevel=2,
    )  # fmt: skip
    torch.manual_seed(0)
    config = T5Config(vocab_size=100, d_model=32, d_kv=8, d_ff=64, num_layers=2, num_heads=4, **changes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    (folder / "spiece.model").write_bytes(pieces.getvalue())
    return folder
