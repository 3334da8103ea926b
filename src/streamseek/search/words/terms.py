"""Text as the terms that are compared: without case, accents or punctuation."""

import re
import unicodedata

# Accents, and the optional vowel signs of Hebrew and Arabic. In other scripts a mark makes another letter.
ACCENTS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200b-\u200f\ufe00-\ufe0f]"
)
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
# Where no space shows where a word ends, each character is a term. Korean joins its particles to the word.
UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


def terms_of(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    plain = unicodedata.normalize("NFC", ACCENTS.sub("", decomposed)).translate(PLAIN_LETTERS)
    letters = (each if unicodedata.category(each)[0] in "LMN" else " " for each in THOUSANDS.sub("", plain))
    return UNSPACED.sub(r" \g<0> ", "".join(letters)).split()
