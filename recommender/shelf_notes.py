"""Tags that say where someone keeps a film, or what they did with it, and nothing of the film itself.

This goes by a tag's words. Counting its users would not do: in MovieLens one person is behind most uses of
"atmospheric", just as one is behind "on disc". A private code such as "oppl" therefore passes.
"""

import re

_ANYWHERE = (
    # copies and services
    r"(?:hd ?)?dvd\w*|vhs|betamax|blu ?rays?|laser ?dis[ck]s?|clv|divx\w*|xvid|mkv|s?vcd|dvr|tivo|torr?ent",
    r"netflix(?! original)\w*|hulu|itunes|amazon (?:prime|instant)|on demand|clearplay",
    r"(?<!setting )library(?! of)|bibliothe\w+|biblioteca",
    r"^on (?:my )?(?:dis[ck]|computer|hold|tape|tv|shelf)$",
    # plans and diaries
    r"(?:to|must|should) ?(?:see|watch|rewatch|buy|own|rent|download)(?: again| list| later| it| soon)*$",
    r"^(?:seen|watched|rewatched|bought|borrowed|rented)|own (?:it|this)$",
    r"(?:see|watch) again|stopped watching",
    # lists
    r"watch ?list|wish ?list|playlist|queue|(?:to ?do|best|ten) list|top ?list\w*",
    r"(?:top|bottom) ?\d+|\d+ (?:greatest|best)|(?:top|quick) ?picks?",
    r"imdb|movielens|afi|1001 (?:movies|films)|best of \d+|recs?$",
    r"^[a-z]{2,}20[0-2]\d$",  # a name and the year of viewing
    # ratings
    r"^\d+(?: \d)? ?stars?$|^\d+(?: \d)? ?(?:/|out of) ?(?:5|10)$|\d+ ratings",
    r"(?:over|under)rated|my (?:\w+ )?favou?rites?$",
)
_NOTE = re.compile("|".join(rf"(?<!\w)(?:{pattern})(?!\w)" for pattern in _ANYWHERE))
_DESCRIPTION = re.compile(
    r"\b(?:hard|difficult|painful|uncomfortable|tough|fun|easy|beautiful) to watch|(?:direct|straight) to "
)

# A tag is also a note if it has one of these words, and otherwise only small words and numbers.
_WORDS = re.compile(
    r"own|owned|want|wanted|buy|get|rent|see|seen|unseen|watch|watched|unwatched|rewatch|watchagain|finish|"
    r"finished|unfinished|remember|know|rate|rated|unrated|recorded|taped|downloaded?|my|mine|dis[ck]|avi|cav|"
    r"favou?rites?|favs?|liked|loved|hated|disliked|recommend(?:ed)?|"
    r"best|worst|great|good|excellent|decent|ok|okay|meh|bad|awful|terrible|horrible|crap"
)
_SMALL_WORDS = re.compile(
    r"\d+|i|it|this|a|the|of|to|at|in|on|not|never|dont|didnt|cant|havent|have|need|must|hard|again|once|twice|"
    r"yet|already|almost|very|so|all|time|ever|personal|movies?|films?|list|collection|shelf"
)


def is_shelf_note(tag: str) -> bool:
    """For a folded tag."""
    words = re.findall(r"[\w/]+", tag.replace("'", "").replace("_", " "))
    text = " ".join(words)
    if _DESCRIPTION.search(text):
        return False
    telling = [word for word in words if not _SMALL_WORDS.fullmatch(word)]
    return bool(_NOTE.search(text) or (telling and all(map(_WORDS.fullmatch, telling))))
