"""What the training voices say: calls, near misses and table talk."""

from __future__ import annotations

import numpy as np

from referee.game.rules import Call

# Both words take the same vowels, so that only the last sound tells them apart, as in most accents.
_PHONEMES = {
    Call.ON: ("ˈɑːn", "ˈɔːn", "ˈɔn", "ˈɒn", "ˈɑn"),  # noqa: RUF001
    Call.OFF: ("ˈɑːf", "ˈɔːf", "ˈɔf", "ˈɒf", "ˈɑf"),  # noqa: RUF001
}
_BEFORE = "the,the,the,put the,turn the,switch the,I said,oh,hey,wait,okay,yes,quick,Mum,it's,I call,and,so,my,those"
# The hard ones put an "f" after "on", or an "n" or an "m" after "off".
_AFTER = (
    "Mum,Dad,now,now,Nan,no wait,mate,please,I think,you,and show it,in here,for us,for sure,first,Fred,four reds,"
    "finally,thanks,see,show me,at you,there,again,everybody,to you,I saw that,ha,yes"
)
_NOT_LIGHTS = (
    "right,hands,come,hold,go,it's,that's,let's,nice,like,lie,line,life's,eyes,cards,what's,turn,put it,take it,get,"
    "hang,carry,move,lots,lets,gates,boots,seats,legs,lay,lift,log,time's,dice,I'm,my,sign,ride,live,later,less,"
    "socks,lid's,laugh,slide,points,plug's,bulbs,mine's,show,back,switch,late,last,all right,new lights,new lights"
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
_CLOSEST = (
    "light at the,light at night,nights of fun,lights of the town,light of day,light and dark,lights and bulbs,"
    "light as air,light or dark,lights are red,light up,lights up,light in here,lights out,lights out,right on,"
    "right off,write off,nights off,night on,bites off,fight on,white one,bright one,that's on,that's off,"
    "it's on,it's off,nice one,likes of,lots of,like on,life on,slice off,lights all gone,new lights,new lights,"
    "lights,the lights,light it,light a candle,light bulb,lighter one,ice on,eyes on,eyes off,lies on,let's all,"
    "my turn,my turn,my turn now,right turn,nice try,last turn,night time,like ten,might have,life's tough,"
    "like some,like so,like a,like um,like all,like that one,I saw,I thought,my son,my song,my top,I stop,I'm on,"
    "last one,lots on,let's on,laid on,later on,line on,live on,right so,right um,quite often,might not,nice and"
)
_SUBJECTS = "I,you,we,they,Mum,Dad,nobody,somebody,Grandma,my partner,all of us,the other team,north,east,who"
_VERBS = (
    "saw,want,need,took,dropped,might like,never had,always get,can't find,should swap,thought of,looked at,lost,"
    "just put down,will shuffle,forgot about,laughed at,almost got,often keep,might have,tried,picked up"
)
_OBJECTS = (
    "the blue one,a purple bulb,that card,four of a kind,the plug,a broken bulb,your signal,some more juice,"
    "the whole pile,five points,nine of them,a slice of pie,the right answer,my socks,the white sauce,a long song"
)
_ENDINGS = (
    "last night,on the table,off the top,at the end,on time,right now,all along,once or twice,by mistake,"
    "on my side,at last,of course,on Friday,for a while,in the middle,so far"
)
# Strung together at random, these give sounds that the sentences above lack.
_CHATTER = (
    "the,the,a,a,and,and,of,of,to,I,I,you,it,it's,that,that's,is,was,we,so,um,uh,yeah,okay,well,like,like,right,on,on,"
    "off,not,but,what,what's,all,or,some,something,sort of,kind of,one,don't,know,think,mean,just,maybe,actually,"
    "really,could,would,should,because,about,from,with,have,got,want,going,gone,long,wrong,song,soft,often,office,"
    "coffee,cough,enough,stuff,half,laugh,life,line,lines,slide,slides,slightly,might,night,nights,quite,white,write,"
    "side,size,sign,design,nice,price,twice,ice,eyes,time,times,five,nine,my,by,why,try,fly,lie,apply,likes,last,less,"
    "let's,lots,large,left,little,look,also,always,almost,honest,online,onto,option,awful,answer,arm,art,saw,sound,"
    "son,sun,stop,start,top,talk,Tom,John,button,control,people,thing,other,first,next,more,very,good,cheap,shape,"
    "weather,tonight,news,police,minister,goal,match,music,dinner,school,please,thank you,here,there,how,who,which"
)
_ANNOUNCEMENTS = (
    "A plug for north and south,A plug for east and west,A broken bulb for north and south,North called it,"
    "A bulb for east and west,East showed a set,That was no set,South and north win the game,Whose cards are these,"
    "I missed the call,Which call was it,West had four of a kind,The call was right,The call was wrong"
)


def call_sentence(call: Call, rng: np.random.Generator, *, phonemes: bool, opens: bool, pause: bool) -> str:
    """`phonemes` allows other accents' vowels, in double brackets. With `opens`, nothing is said before the call."""
    before, after = _context(rng)
    word = f"[[ {rng.choice(_PHONEMES[call])} ]]" if phonemes and rng.random() < 0.5 else call
    lights = "light" if rng.random() < 0.15 else "lights"
    return _sentence(rng, "" if opens else before, lights + "," * pause, word, after)


def near_miss(rng: np.random.Generator) -> str:
    kind = rng.random()
    if kind < 0.4:
        phrase = _one_of(_CLOSEST, rng)
    elif kind < 0.65:
        phrase = f"{_one_of(_NOT_LIGHTS, rng)} {rng.choice(['on', 'off'])}"
    elif kind < 0.8:
        phrase = f"{_one_of('lights,lights,light,new lights', rng)} {_one_of(_NOT_ON_OR_OFF, rng)}"
    else:
        phrase = _one_of(_PHRASES, rng)
    before, after = _context(rng)
    return _sentence(rng, before, phrase, after)


def table_talk(rng: np.random.Generator) -> str:
    """A player's remark, a string of everyday words, or what the TV says."""
    kind = rng.random()
    if kind < 0.08:
        return _sentence(rng, _one_of(_ANNOUNCEMENTS, rng))
    if kind < 0.75:
        return _sentence(rng, *(_one_of(_CHATTER, rng) for _ in range(rng.integers(5, 11))))
    return _sentence(rng, *(_one_of(part, rng) for part in (_SUBJECTS, _VERBS, _OBJECTS, _ENDINGS)))


def _context(rng: np.random.Generator) -> tuple[str, str]:
    """What is said in the same breath before and after a phrase: usually nothing."""
    before, after = (_one_of(words, rng) if rng.random() < 0.22 else "" for words in (_BEFORE, _AFTER))
    return before, after


def _sentence(rng: np.random.Generator, *parts: str) -> str:
    return " ".join(filter(None, parts)) + str(rng.choice(list("!!!..?")))


def _one_of(choices: str, rng: np.random.Generator) -> str:
    return str(rng.choice(choices.split(",")))
