"""How many phrases does `says` find, and how many near misses match? And what does each analyser cost?

The sentences are made up from parts, with a seed. They are spoken by Piper's voices over noise, and drawn as
headlines over real footage, so all of it is synthetic. A phrase is two or three words of a sentence. Its near miss
has one word changed, and must not be found at that time.

    words.py --footage VIDEO [--seed 1] [--real FOLDER]

Needs ffmpeg and `pip install piper-tts`. `--real` names the television clips that broadcast_labels.tsv describes.
Those are model-labelled: speech by Whisper small in full precision, and the rest from sampled frames and raw captions.
"""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import report
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw, ImageFont

from streamseek.files.words import transcript_of
from streamseek.search.words.says import says_of

PARTS = [
    "city council, school board, health minister, transport union, supreme court, coast guard, central bank, "
    "fire chief, opposition leader, weather service, border police, energy company",
    "rejects, approves, delays, defends, announces, reviews, cancels, supports, questions, extends, blocks, funds",
    "housing plan, water limits, election results, bridge repairs, hospital merger, pension reform, trade deal, "
    "evacuation order, airport closure, fishing ban, wage increase, vaccine trial",
    "after heavy flooding, despite public anger, before winter storms, amid rising prices, following long talks, "
    "without further debate, during violent protests, under growing pressure",
]
VOICES = ["en_US/ljspeech/medium", "en_US/john/medium", "en_GB/cori/high"]
RATE = 22_050
NOISE_DECIBELS = -20  # below the voice
HEADLINE_SECONDS = 3
SLACK_SECONDS = 7  # since a passage of speech is a few seconds long


def sentences(seed, count):
    """Each with a phrase of it and a near miss."""
    draw = random.Random(seed)
    choices = [part.split(", ") for part in PARTS]
    for _ in range(count):
        words, others = (
            [w for part in parts for w in part.split()] for parts in zip(*(draw.sample(c, 2) for c in choices))
        )
        length = draw.choice([2, 3])
        start = draw.randrange(len(words) - length + 1)
        changed = draw.randrange(start, start + length)
        miss = [*words[start:changed], others[changed], *words[changed + 1 : start + length]]
        yield " ".join(words), " ".join(words[start : start + length]), " ".join(miss)


def ffmpeg(*arguments, content=None):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], input=content, check=True)


def spoken(texts, voice_name, footage, path):
    """Gives the start and end of each."""
    from piper_tts import PiperVoice

    name = f"en/{voice_name}/{voice_name.replace('/', '-')}.onnx"
    model, _ = (hf_hub_download("rhasspy/piper-voices", name + ending) for ending in ("", ".json"))
    voice = PiperVoice.load(model)
    takes = [np.concatenate([each.audio_float_array for each in voice.synthesize(f"The {t}.")]) for t in texts]
    takes = [np.pad(take, (0, RATE // 5)) for take in takes]
    sound = np.concatenate(takes)
    sound += np.random.default_rng(0).normal(0, sound.std() * 10 ** (NOISE_DECIBELS / 20), len(sound))
    inputs = "-stream_loop", -1, "-i", footage, "-f", "f32le", "-ar", RATE, "-i", "-"
    video = "-map", "0:v", "-vf", "scale=160:90", "-preset", "ultrafast"
    ffmpeg(*inputs, *video, "-map", "1:a", "-t", len(sound) / RATE, path, content=(sound * 0.7).tobytes())
    ends = np.cumsum([len(take) / RATE for take in takes])
    return list(zip([0, *ends], ends))


def drawn(texts, seed, footage, path):
    """In several sizes and colours, on one line or two, with and without a band behind them."""
    draw = random.Random(seed)
    for number, text in enumerate(texts):
        layer = Image.new("RGBA", (640, 360))
        size = draw.choice([14, 18, 22, 26])
        words = draw.choice([str.upper, str.capitalize])(text).split()
        lines = " ".join(words) if size == 14 else f"{' '.join(words[:4])}\n{' '.join(words[4:])}"
        band, ink = draw.choice([("white", "black"), ("navy", "white"), ("#b00", "white"), (None, "yellow")])
        pen = ImageDraw.Draw(layer)
        place = draw.randrange(10, 40), draw.choice([20, 280])
        font = ImageFont.load_default(size)
        if band:
            pen.rectangle((0, place[1] - 6, 640, pen.textbbox(place, lines, font)[3] + 6), band)
        pen.text(place, lines, ink, font, stroke_width=0 if band else 2, stroke_fill="black")
        layer.save(path.with_name(f"{number}.png"))
    layers = "-framerate", 1 / HEADLINE_SECONDS, "-i", path.with_name("%d.png")
    overlay = "-filter_complex", "[0:v]scale=640:360,fps=25[under];[under][1:v]overlay", "-an"
    ffmpeg(
        "-stream_loop",
        -1,
        "-i",
        footage,
        *layers,
        *overlay,
        "-t",
        len(texts) * HEADLINE_SECONDS,
        "-crf",
        26,
        "-preset",
        "veryfast",
        path,
    )
    return [(number * HEADLINE_SECONDS, (number + 1) * HEADLINE_SECONDS) for number in range(len(texts))]


def read(video, source, model):
    started = time.process_time()
    return transcript_of(video, [source], model), time.process_time() - started


def score(name, video, source, model, cases, spans):
    transcript, cpu_seconds = read(video, source, model)
    slack = SLACK_SECONDS if source == "speech" else 0

    def is_found(phrase, start, end):
        return any(each.start < end + slack and each.end > start for each in transcript.quotes(says_of(phrase)))

    def is_said(phrase, start, end):
        near = (
            text for (text, *_), span in zip(cases, spans) if span[0] <= end + 2 * slack and span[1] >= start - slack
        )
        return any(phrase in text for text in near)

    found = [is_found(phrase, *span) for (_, phrase, _), span in zip(cases, spans)]
    strays = [is_found(miss, *span) for (_, _, miss), span in zip(cases, spans) if not is_said(miss, *span)]
    cores = round(cpu_seconds / spans[-1][1], 3)
    report(set=name, found=sum(found), phrases=len(found), strays=sum(strays), near_misses=len(strays), cores=cores)


def real(folder, model):
    with Path(__file__).with_name("broadcast_labels.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for source in ("captions", "speech", "screen"):
        own = [row for row in rows if row["source"] == source]
        hits = [
            (row, bool(read(folder / row["video"], source, model)[0].quotes(says_of(row["phrase"])))) for row in own
        ]
        there, absent = ([hit for row, hit in hits if row["is_there"] == answer] for answer in ("yes", "no"))
        report(set=f"real {source}", found=sum(there), phrases=len(there), strays=sum(absent), near_misses=len(absent))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--footage", type=Path)
    parser.add_argument("--real", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sentences", type=int, default=40, help="for each voice, and three times as many headlines")
    parser.add_argument("--speech-model", default="base")
    args = parser.parse_args()
    if args.real:
        real(args.real, args.speech_model)
    if not args.footage:
        return
    with tempfile.TemporaryDirectory() as folder:
        for number, voice in enumerate(VOICES):
            cases = list(sentences(f"{args.seed} {voice}", args.sentences))
            video = Path(folder, f"voice{number}.mp4")
            spans = spoken([text for text, *_ in cases], voice, args.footage, video)
            score(voice, video, "speech", args.speech_model, cases, spans)
        cases = list(sentences(args.seed, 3 * args.sentences))
        video = Path(folder, "headlines.mp4")
        spans = drawn([text for text, *_ in cases], args.seed, args.footage, video)
        score("headlines", video, "screen", args.speech_model, cases, spans)


if __name__ == "__main__":
    main()
