"""The fallback scorer: TF-IDF of BPE n-grams and a vote of four models."""
