"""Speech to text: Whisper on CTranslate2, and Silero's detector of voices."""

import functools
import zlib
from typing import Any

import numpy as np

import streamseek.models.runtime  # noqa: F401 (turns ONNX Runtime's telemetry off before the detector loads it)
from streamseek.config.choices import SpeechModel
from streamseek.models.progress_bar import prepare_with_bar
from streamseek.models.published import Model

RATE = 16_000
VOICE_STEP = 512  # samples, for each of which the detector gives a probability
REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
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
SURE_LOG_PROBABILITY = -1.0  # of a token, on average
REPETITIVE = 2.0  # how well a text compresses once the model is going round in circles
LANGUAGE_MEMORY = 0.6  # how much earlier speech counts towards a stream's language, since a few words may mislead


class Whisper:
    def __init__(self, size: SpeechModel) -> None:
        import ctranslate2
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        model = Model(f"openai/whisper-{size}", REVISIONS[size], FILES, "streamseek.models.networks.whisper:convert")
        prepare_with_bar([model])
        self._network = ctranslate2.models.Whisper(str(model.folder), compute_type="auto", intra_threads=1)
        self._as_input = ctranslate2.StorageView.from_array
        self._features = FeatureExtractor()
        self._tokenizer = Tokenizer.from_file(str(model.folder / "tokenizer.json"))

    def transcribe(self, samples: np.ndarray, languages: dict[str, float]) -> str:
        """Empty where it is unsure. `languages` is one stream's evidence so far, which this adds to."""
        seconds = len(samples) / RATE
        short = int(np.clip(seconds + SILENCE_SECONDS, SHORTEST_WINDOW_SECONDS, FULL_WINDOW_SECONDS))
        for window_seconds in dict.fromkeys([short, FULL_WINDOW_SECONDS]):
            encoded = self._encode(samples, window_seconds)
            if window_seconds == short:
                for language, probability in self._network.detect_language(encoded)[0]:
                    languages[language] = LANGUAGE_MEMORY * languages.get(language, 0) + probability
            if (text := self._decode(encoded, max(languages, key=languages.__getitem__), seconds)) is not None:
                return text
        return ""

    def _encode(self, samples: np.ndarray, window_seconds: int) -> Any:
        padded = np.pad(samples, (0, window_seconds * RATE - len(samples)))
        features = self._features(padded)[None, :, : window_seconds * FRAMES_A_SECOND]
        return self._network.encode(self._as_input(np.ascontiguousarray(features)))

    def _decode(self, encoded: Any, language: str, seconds: float) -> str | None:
        """None if it went round in circles, which a full window often cures."""
        prompt = ["<|startoftranscript|>", language, "<|transcribe|>", "<|notimestamps|>"]
        most_tokens = min(int(TOKENS_A_SECOND * (seconds + 1)), 224)
        result = self._network.generate(encoded, [prompt], beam_size=1, max_length=2 * most_tokens, return_scores=True)[
            0
        ]
        text = self._tokenizer.decode(result.sequences_ids[0]).strip()
        if len(result.sequences_ids[0]) >= most_tokens or _is_repetitive(text):
            return None
        return text if result.scores[0] >= SURE_LOG_PROBABILITY else ""


@functools.cache
def whisper(size: SpeechModel) -> Whisper:
    return Whisper(size)


def voice_probabilities(samples: np.ndarray) -> np.ndarray:
    """One for each `VOICE_STEP`."""
    from faster_whisper.vad import get_vad_model

    return get_vad_model()(np.pad(samples, (0, -len(samples) % VOICE_STEP))).ravel()


def _is_repetitive(text: str) -> bool:
    return len(text.encode()) > REPETITIVE * len(zlib.compress(text.encode()))
