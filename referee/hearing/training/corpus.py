"""What the spotter learns from: calls, near misses and chatter, spoken dry by synthetic voices."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from referee.game.rules import Call
from referee.hearing.training.speakers import Piper, espeak, flite
from referee.hearing.whisper import Samples, Whisper

PIPER_VOICES = ("en_US-kristin-medium", "en_US-norman-medium", "en_US-bryce-medium")
FLITE_VOICES = ("slt", "rms", "awb", "kal16")
ESPEAK_ACCENTS = ("en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-gb-x-gbclan", "en-gb-x-gbcwmd", "en-029")
ESPEAK_VARIANTS = ("m1", "m2", "m3", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt2", "klatt4")

CALLS_PER_VOICE = 100
NEAR_MISSES_PER_VOICE = 190
CHATTER_PER_VOICE = 50

_INTELLIGIBLE = -6.0  # log probability; synthesisers garble some short phrases, and those would be wrong labels
_THE_S = 0.08  # how long an unstressed "the" lasts

# Piper takes phonemes in double brackets, which lends its few voices other accents' vowels.
_PHONEMES = {
    Call.ON: ("ˈɑːn", "ˈɔːn", "ˈɔn", "ˈɒn"),  # noqa: RUF001
    Call.OFF: ("ˈɑːf", "ˈɔːf", "ˈɔf", "ˈɒf"),  # noqa: RUF001
}
_AFTER_A_CALL = (", Mum", ", Dad", " now", " please", ", I think", " you", " and show it", " in here", " for us")
_NOT_LIGHTS = (
    "right,hands,come,hold,go,it's,that's,let's,nice,like,lie,line,life's,eyes,cards,what's,turn,put it,take it,get,"
    "hang,carry,move,lots,lets,gates,boots,seats,legs,lay,lift,log,time's,dice,I'm,my,sign,ride,live,later,less,"
    "socks,lid's,laugh,slide,points,plug's,bulbs,mine's,show,back,switch,late,last,all right,new lights"
)
_NOT_ON_OR_OFF = (
    "out,out,out,out,up,in,are,or,and,please,again,now,down,go,here,blue,green,red,then,is,at,away,over,all,one,"
    "too,there,everyone,okay,work,bulb,card,yes,no,ready"
)
_PHRASES = (
    "new lights,new lights,new lights,lights out,lights out,right on,right on,hands off,lights,light,on,off,"
    "three two one go,three,two,one,Christmas lights,I like the lights,new lights anyone,new lights on three,"
    "nice one,like some,like so,lifestyle,lights are,nylon,python,license,lion,like a song,lighter,lightning,"
    "Microsoft,myself,lighthouse,last one,that's all,that's odd,that's wrong,it's soft,nice job,my son,my turn,"
    "ha ha ha ha,he he he,oh no,wow,yeah,I saw,I thought,like that,lots of,a lot of,right side,the light one,"
    "not on,it's gone,awesome,listen,lesson,like Tom,likes it,tights,all night long,I've won,lie down"
)

Say = Callable[[str, float], Samples]


@dataclass(frozen=True)
class Utterance:
    voice: str
    samples: Samples
    call: Call | None = None
    onset_s: float = 0.0


@dataclass(frozen=True)
class Corpus:
    calls: list[Utterance]
    near_misses: list[Utterance]
    chatter: list[Utterance]


def speak_corpus(whisper: Whisper, words: Sequence[str], seed: int) -> Corpus:
    """Have every voice say its share. Chatter is random strings of `words`."""
    rng = np.random.default_rng(seed)
    corpus = Corpus([], [], [])
    for voice, say in _voices(seed, rng):
        for index in range(CALLS_PER_VOICE):
            call = list(Call)[index % 2]
            text, onset_s = _call_text(call, rng, phonemes=voice in PIPER_VOICES)
            samples = say(text, rng.uniform(0.7, 1.3))
            if voice not in PIPER_VOICES or onset_s or _is_intelligible(whisper, samples, call):
                corpus.calls.append(Utterance(voice, samples, call, onset_s))
        for _ in range(NEAR_MISSES_PER_VOICE):
            text = _near_miss(rng).capitalize() + rng.choice(list("!.?"))
            corpus.near_misses.append(Utterance(voice, say(text, rng.uniform(0.7, 1.3))))
        for _ in range(CHATTER_PER_VOICE):
            text = " ".join(rng.choice(words, rng.integers(3, 10))) + "."
            corpus.chatter.append(Utterance(voice, say(text, rng.uniform(0.7, 1.1))))
    return corpus


def _voices(seed: int, rng: np.random.Generator) -> Iterator[tuple[str, Say]]:
    def any_espeak(text: str, duration: float) -> Samples:
        return espeak(f"{rng.choice(ESPEAK_ACCENTS)}+{rng.choice(ESPEAK_VARIANTS)}", text, duration)

    yield from ((name, Piper(name, seed).say) for name in PIPER_VOICES)
    yield from ((name, partial(flite, name)) for name in FLITE_VOICES)
    yield "espeak", any_espeak


def _call_text(call: Call, rng: np.random.Generator, *, phonemes: bool) -> tuple[str, float]:
    """A way to make the call, and how far into it "lights" begins."""
    lights = "light" if rng.random() < 0.25 else "lights"
    word = f"[[ {rng.choice(_PHONEMES[call])} ]]" if phonemes and rng.random() < 0.4 else call.value
    end = (rng.choice(_AFTER_A_CALL) if rng.random() < 0.15 else "") + rng.choice(list("!!.?"))
    if rng.random() < 0.1:
        return f"The {lights} {word}{end}", _THE_S
    return f"{lights.capitalize()} {word}{end}", 0.0


def _near_miss(rng: np.random.Generator) -> str:
    kind = rng.random()
    if kind < 0.35:
        return f"{rng.choice(_NOT_LIGHTS.split(','))} {rng.choice(['on', 'off'])}"
    if kind < 0.55:
        return f"{rng.choice(['lights', 'lights', 'light', 'new lights'])} {rng.choice(_NOT_ON_OR_OFF.split(','))}"
    return str(rng.choice(_PHRASES.split(",")))


def _is_intelligible(whisper: Whisper, samples: Samples, call: Call) -> bool:
    read = whisper.read(samples)
    return read[call] > max(_INTELLIGIBLE, read[call.flipped])
