"""Speech to text: Whisper in int8 on ONNX Runtime, and Silero's detector of voices."""

import functools
import json
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from streamseek.config.choices import SpeechModel
from streamseek.models.progress_bar import prepare_with_bar
from streamseek.models.published import Model
from streamseek.models.runtime import Network

RATE = 16_000
VOICE_STEP = 512  # samples, for each of which the detector gives a probability
REVISIONS = {
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
FRAMES_A_SECOND = 100
# Whisper was trained on windows of 30 s. A shorter one costs a fraction, as long as it ends in enough silence.
FULL_WINDOW_SECONDS = 30
SHORTEST_WINDOW_SECONDS = 10
SILENCE_SECONDS = 4
TOKENS_A_SECOND = 16  # more than anyone says, in any script
MOST_TOKENS = 400
CONTEXT_TOKENS = 16  # of what was said just before, which helps with a sentence that was cut
SURE_LOG_PROBABILITY = -1.0  # of a token, on average
REPETITIVE = 2.0  # how well a text compresses once the model is going round in circles
LANGUAGE_MEMORY = 0.6  # how much earlier speech counts towards a stream's language, since a few words may mislead


@dataclass
class Heard:
    """What a stream has said so far."""

    tokens: list[int] = field(default_factory=list)  # its last few, while it goes on speaking
    languages: np.ndarray | float = 0.0  # the evidence for each


class Whisper:
    def __init__(self, size: SpeechModel) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        model = Model(f"openai/whisper-{size}", REVISIONS[size], FILES, "streamseek.models.networks.convert:whisper")
        prepare_with_bar([model])
        self._encoder = Network(model.folder / "encoder.onnx")
        self._decoder = Network(model.folder / "decoder.onnx")
        self._tables = load_file(model.folder / "tables.safetensors")
        self._spectrogram = FeatureExtractor()
        self._tokenizer: Any = Tokenizer.from_file(str(model.folder / "tokenizer.json"))
        rules = json.loads((model.folder / "generation_config.json").read_bytes())
        self._languages = np.array(sorted(rules["lang_to_id"].values()))
        self._end = rules["eos_token_id"]  # all later tokens are special too
        self._suppressed = [token for token in rules["suppress_tokens"] if token < self._end]  # such as ♪ and [

    def transcribe(self, samples: np.ndarray, heard: Heard) -> str:
        """Empty where it is unsure. It adds to what has been `heard`."""
        seconds = len(samples) / RATE
        short = int(np.clip(seconds + SILENCE_SECONDS, SHORTEST_WINDOW_SECONDS, FULL_WINDOW_SECONDS))
        most_tokens = min(int(TOKENS_A_SECOND * (seconds + 1)), MOST_TOKENS)
        for window_seconds in (short, FULL_WINDOW_SECONDS):
            tokens, log_probability = self._decode(self._encode(samples, window_seconds), heard, most_tokens)
            text = self._tokenizer.decode(tokens).strip()
            heard.tokens = []
            if len(tokens) < most_tokens and not _is_repetitive(text):  # which a full window often cures
                heard.tokens = tokens[-CONTEXT_TOKENS:] if log_probability >= SURE_LOG_PROBABILITY else []
                return text if heard.tokens else ""
        return ""

    def _encode(self, samples: np.ndarray, window_seconds: int) -> list[np.ndarray]:
        frames = window_seconds * FRAMES_A_SECOND
        spectrogram = self._spectrogram(np.pad(samples, (0, window_seconds * RATE - len(samples))))[None, :, :frames]
        return self._encoder.run(spectrogram=spectrogram.copy(), positions=self._tables["encoder"][: frames // 2])

    def _decode(self, sound: list[np.ndarray], heard: Heard, most_tokens: int) -> tuple[list[int], float]:
        """The likeliest token at each step, and their mean log-probability."""
        decoding = Decoding(self._decoder, self._tables, sound)
        context = [*self._special("startofprev"), *heard.tokens] if heard.tokens else []
        logits = decoding.after([*context, *self._special("startoftranscript")])
        heard.languages = LANGUAGE_MEMORY * heard.languages + np.exp(_log_softmax(logits[self._languages]))
        language = int(self._languages[np.argmax(heard.languages)])
        logits = decoding.after([language, *self._special("transcribe", "notimestamps")])
        tokens: list[int] = []
        total = 0.0
        while len(tokens) < most_tokens:
            logits[self._suppressed] = -np.inf
            log_probabilities = _log_softmax(logits[: self._end + 1])
            token = int(log_probabilities.argmax())
            total += float(log_probabilities[token])
            if token == self._end:
                break
            tokens.append(token)
            logits = decoding.after([token])
        return tokens, total / (len(tokens) + 1)

    def _special(self, *names: str) -> list[int]:
        return [self._tokenizer.token_to_id(f"<|{name}|>") for name in names]


class Decoding:
    """The decoder's memory of one text."""

    def __init__(self, network: Network, tables: dict[str, np.ndarray], sound: list[np.ndarray]) -> None:
        self._network = network
        self._tables = tables
        self._sound = {f"sound{index}": each for index, each in enumerate(sound)}
        self._past = [np.zeros((1, 0, tables["tokens"].shape[1]), np.float32)] * len(sound)

    def after(self, tokens: list[int]) -> np.ndarray:
        """The logits of the next."""
        old = self._past[0].shape[1]
        vectors = self._tables["tokens"][tokens] + self._tables["decoder"][old : old + len(tokens)]
        mask = np.triu(np.full((len(tokens), old + len(tokens)), -1e9, np.float32), old + 1)
        past = {f"past{index}": each for index, each in enumerate(self._past)}
        logits, *self._past = self._network.run(tokens=vectors[None], mask=mask[None, None], **past, **self._sound)
        return logits[0]


@functools.cache
def whisper(size: SpeechModel) -> Whisper:
    return Whisper(size)


def voice_probabilities(samples: np.ndarray) -> np.ndarray:
    """One for each `VOICE_STEP`."""
    from faster_whisper.vad import get_vad_model

    return get_vad_model()(np.pad(samples, (0, -len(samples) % VOICE_STEP))).ravel()


def _is_repetitive(text: str) -> bool:
    return len(text.encode()) > REPETITIVE * len(zlib.compress(text.encode()))


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(shifted).sum())
