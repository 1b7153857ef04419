"""Turns text into T5's input: the instruction, a window of tokens and the end mark."""

from pathlib import Path

from sentencepiece import SentencePieceProcessor

FILE = "spiece.model"
HUMAN_WORD, MACHINE_WORD = "positive", "negative"


class Vocabulary:
    """SentencePiece itself, which reads "</s>" or "<extra_id_0>" in a text as plain text."""

    def __init__(self, folder: Path, instruction: str) -> None:
        self.pieces = SentencePieceProcessor(model_proto=(folder / FILE).read_bytes())
        self._instruction = self.encode(instruction)

    def encode(self, text: str) -> list[int]:
        tokens: list[int] = self.pieces.encode(text)
        return tokens

    def frame(self, window: list[int]) -> list[int]:
        return [*self._instruction, *window, self.pieces.eos_id()]

    def can_read(self, text: str, tokens: list[int]) -> bool:
        """Whether known tokens cover most of the text.

        Counted in characters, because a whole run of unknown ones becomes a single token.
        """
        unknown = self.pieces.unk_id()
        if unknown not in tokens:
            return bool(tokens)
        known = self.pieces.decode([token for token in tokens if token != unknown])
        mostly_known = len(known.replace(" ", "")) > 0.5 * len(text.replace(" ", ""))
        # T5 has some single Cyrillic letters, so Russian passes by characters; it fails by words.
        return mostly_known and tokens.count(unknown) < 0.5 * (text.count(" ") + 1)
