"""The words that data files use, however they are spelled and in several languages."""

import re
import unicodedata
from functools import lru_cache

CONGRUENT, NEUTRAL, INCONGRUENT = CONDITIONS = ("congruent", "neutral", "incongruent")

# What tools put around a column's name: Gorilla, Inquisit, nested JSON, E-Prime, and our own
# mark on a name that occurs twice.
_WRAPPING = re.compile(r"^(spreadsheet: ?|values\.|expressions\.|data\.)|\[[a-z]{4,}\d*\]$| #\d+$")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text[:200])
    return "".join(c for c in letters if not unicodedata.combining(c))


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """The words of `isCorrect`, `is_correct` or `Is correct`, in lower case without accents."""
    return tuple(_WORD.findall(_HUMP.sub(" ", _plain(text)).casefold()))


@lru_cache(maxsize=20_000)
def key(text: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(words(_WRAPPING.sub("", text.strip().lower())))


def _keys(text: str) -> frozenset[str]:
    return frozenset(map(key, text.split()))


MISSING = frozenset(
    ["", ".", "-", "--", "–", "—", "?", "[]", "na", "n/a", "n.a.", "#n/a", "<na>", "nan"]
) | {"none", "null", "\\n", "nil", "undefined", "missing"}
NO_RESPONSE = _keys("timeout timedout miss missed noresponse noresp noanswer tooslow omission")
_TRUE = _keys(
    "true t yes y wahr ja j vrai oui verdadero sí waar sand sann sant vero verdadeiro sim tosi "
    "prawda pravda igaz doğru истина αληθές"
)
_FALSE = _keys(
    "false f no n falsch nein faux non falso onwaar nee falsk usann falskt nej não epätosi "
    "fałsz nepravda hamis yanlış ложь ψευδές"
)
RIGHT = _keys("correct corr cor right hit ok richtig korrekt correcto correcte goed juist")
WRONG = _keys("incorrect incorr inc wrong error err fehler inkorrekt incorrecto erreur fout")

# English, German, Spanish, French, Dutch, Italian, Portuguese, the Scandinavian languages,
# Finnish, Polish, Turkish, Russian, Chinese and Japanese. Model-written.
_COLOUR_NAMES = {
    "red": "rot rojo rouge rood rosso vermelho rød röd punainen czerwony kırmızı красный 红 紅 赤",
    "green": "lime grün gruen verde vert groen grøn grønn grön vihreä zielony yeşil зелёный 绿 "
    "綠 緑",
    "blue": "blau azul bleu blauw blu blå sininen niebieski mavi синий 蓝 藍 青",
    "yellow": "gelb amarillo jaune geel giallo amarelo gul keltainen żółty sarı жёлтый 黄 黃",
    "orange": "naranja oranje arancione laranja oranssi pomarańczowy turuncu оранжевый 橙",
    "purple": "violet violett lila lilla morado violeta paars viola roxo fioletowy mor 紫",
    "pink": "rosa rose roze różowy pembe розовый",
    "brown": "braun marrón marron brun bruin marrone marrom ruskea brązowy коричневый",
    "black": "schwarz negro noir zwart nero preto sort svart musta czarny siyah чёрный 黑 黒",
    "white": "weiß blanco blanc wit bianco branco hvid hvit vit valkoinen biały beyaz белый 白",
    "grey": "gray grau gris grijs grigio cinza grå harmaa szary серый 灰",
    "cyan": "turquoise türkis",
    "magenta": "fuchsia",
}
_COLOURS = {name: c for c, names in _COLOUR_NAMES.items() for name in _keys(f"{c} {names}")}
ENGLISH_COLOUR = "|".join(_COLOUR_NAMES)

# A label may be run together with a word before it: "redcongruent", "maincongruent".
_LABEL = re.compile(
    rf"(?:{ENGLISH_COLOUR}|main|train|test|stroop|mean|avg|rt|time|is)*"
    r"(?:(?P<no>in|non|un|on|nie)?(?:[ck]ongr|zgodn|[ck]ompat|consistent)[a-z]*"
    r"|(?P<conflict>[ck]onfli[ck]t[a-z]*|mismatch(?:ed|ing)?)"
    r"|(?P<neutral>neutr[a-z]*|[ck]ontrol+e?))"
)
_SHORT_LABELS = {
    **dict.fromkeys(_keys("c k con cong kon kong cg comp match matched matching same"), CONGRUENT),
    **dict.fromkeys(
        _keys(
            "i ic ig inc ink inco incon incong inkon inkong icg incg incomp nonmatch diff different"
        ),
        INCONGRUENT,
    ),
    **dict.fromkeys(_keys("n neu neut ntr ctrl baseline"), NEUTRAL),
}
_NEGATIONS = _keys("in non not no nicht niet")
_OPPOSITE = {CONGRUENT: INCONGRUENT, INCONGRUENT: CONGRUENT}

PRACTICE = re.compile(
    r"pra[ck]t?$|practi[cs]e|practica$|pratique|ue?bung|oefen|warmup|familiari[sz]"
)
# A label that says so under any column name.
PLAINLY_PRACTICE = (
    r"practi[cs]e.*|ue?bung(s.*)?|oefen(ing|blok|trial).*|familiari[sz]ation.*|warmup"
)
PRACTICE_FLAG = (
    r"(is|was|in)?(practi[cs]e|pract?|training|warmup|ue?bungs?|oefening|familiari[sz]ation)"
    r"(trials?|block|mode|phase|run|flag|indicator|yn|01)?"
)
TRAINING = re.compile(r"train(ing|ings)?(block|trials?|loop|list|phase)?$|entrainement")
OTHER_TASKS = _keys("simon flanker eriksen nback gonogo stopsignal posner iat sart navon")

# Names of columns, as keys.
_NUMBERED = "(id|nr|no|num|number|n|code|index|idx|name)?"
PARTICIPANT = (
    rf"(participante?|subject|subj|sub|ppt|pp|vp|person|student|pupil|proband|teilnehmer"
    rf"|versuchsperson|sujet|sujeto|proefpersoon|deelnemer|respondent){_NUMBERED}"
    r"|pid|sid|ssid|subid|partid|prolific(p?id)|workerid|userid"
)
SESSION = rf"(session|sess|ses|sitzung|sesion|sessie|visit|wave|timepoint|day){_NUMBERED}"
BLOCK = rf"(block|blk|bloc|blok|bloque){_NUMBERED}"
TRIAL = r"(trial|durchgang|essai|ensayo)(nr|no|num|number|nummer|n|index|idx|count|counter)?"
GROUP = rf".*(group|gruppe|groupe|grupp?o|groep|grupa|cohort|arm){_NUMBERED}"
ACCURACY = (
    r"(is|was|resp|response|answer|key|trial|stim|stroop)?(correct(ness|o|e)?|corr|acc|accuracy"
    r"|accurate|korrekt|richtig|goed|acierto)(01|yn)?"
)
ERROR = r"(is|resp|response)?(error|err|incorrect|wrong|fehler|erreur|fout)"
RESPONSE = (
    r"(participant|subject|user)?(response|resp|antwort|reponse|respuesta)(key|colou?r|given)?"
    r"|key|keys|keypress(ed)?|pressedkey|button(pressed)?"
)
ANSWER = r"(correct|corr|cor|expected|target|right)(response|resp|answer|ans|key|button)|answer"
WORD = r"(stim|stimulus|colou?r|stroop|the|this)?(word|text|wort|mot|palabra|woord|ord)(text|name)?"
INK = (
    r"(stim|stimulus|letter|font|text|ink|print|word|display|this)?"
    r"(colou?r|farbe|couleur|kleur|farve)(name)?|ink|tinta|encre"
)
# Looser names, for a file in which no column has one of the two above.
ANY_INK = r".*(colou?r|farbe|couleur|kleur|farve|farg|kolor|renk|ink|tinta|encre).*|cor(da.*)?"
ANY_WORD = r".*(word|text|wort|mot|palabra|palavra|parola|woord|slowo|kelime|stim|item).*"
NOT_SHOWN = r".*(resp|repons|antw|ans|corr|key|button|click|chos|cho?i[cs]|select|back|bg|cue).*"
# Columns that tend to say what kind of row this is.
ROLE = (
    r".*(phase|stage|block|type|procedure|running|display|task|cond|sender|code|loop|mode|section"
    r"|screen|event|list|instruction|rule|cue|aufgabe).*|.*part|trial(id|name|tag|kind)?"
)
_RT = re.compile(
    r"(stroop|key|trial|stim|resp|response)?rts?(in)?(ms|msec|s|sec|secs|seconds)?"
    r"|.*(latency|latenz|latencia|(response|resp|reaction|react)time|reaktionszeit|antwortzeit"
    r"|reactietijd|reaktionstid|t(ie|e)mp[os]d[ei]re(ac|az|ponse|spuesta)).*"
)
_NOT_THIS_TRIAL = _keys("prev previous last next lag prior preceding")
_DERIVED = _keys(
    "avg average mean median total sum cum cumulative sd se log ln z inv max min limit deadline "
    "window absolute fixation fix instruction instructions feedback iti"
)


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def truth(text: str) -> bool | None:
    """What 1, 0, TRUE, no, FALSCH and the like mean. None for anything else."""
    if match := re.fullmatch(r"([01])([.,]0+)?([eE]\+0+)?", text):
        return match[1] == "1"
    word = key(text)
    return True if word in _TRUE else False if word in _FALSE else None


def colour(text: str) -> str | None:
    """The English name of the colour that `text` names."""
    if "Ã" in text:  # UTF-8 that a spreadsheet took for Windows-1252
        text = text.encode("cp1252", "ignore").decode("utf-8", "ignore")
    return _COLOURS.get(re.sub("^(dark|light)|色$", "", key(text)))


@lru_cache(maxsize=20_000)
def condition(text: str, short: bool = False) -> str | None:
    """The one condition that a label names. Abbreviations count only if `short`."""
    parts = words(text)
    if {"mostly", "mainly", "percent", "proportion"} & set(parts):
        return None
    found = set()
    for before, word in zip(("", *parts), parts, strict=False):
        meaning = None
        if match := _LABEL.fullmatch(word):
            against = match["no"] or match["conflict"]
            meaning = NEUTRAL if match["neutral"] else INCONGRUENT if against else CONGRUENT
        elif short and (len(parts) == 1 or (len(word) > 2 and word != "ink")):
            meaning = _SHORT_LABELS.get(word)
        if meaning:
            found.add(_OPPOSITE.get(meaning) if before in _NEGATIONS else meaning)
    if len(found) > 1 and "control" in parts:  # a group's name beside the condition's
        found.discard(NEUTRAL)
    return found.pop() if len(found) == 1 else None


def is_about_another_trial(name: str) -> bool:
    return bool(_NOT_THIS_TRIAL & set(words(name)) or re.search("^prev|[^a-z]n-?1$", name.lower()))


def names_a_time(name: str) -> bool:
    return "rt" in words(name) or bool(_RT.fullmatch(key(name)))


def is_rt(name: str) -> bool:
    """Whether a column's name says that it holds this trial's response time."""
    derived = _DERIVED & set(words(name)) or re.match("av(g|erage)|mean|total|absolute", key(name))
    return names_a_time(name) and not derived and not is_about_another_trial(name)


def unit_in(name: str) -> str | None:
    text = " ".join(words(name))
    if re.search(r"(\b|rt|time)(ms|msecs?|millis\w*|miliseg\w*)\b", text):
        return "ms"
    return "s" if re.search(r"\b(s|secs?|se[ckg][ou]nd\w*|sek|seg)\b", text) else None


def is_practice(text: str, weak: bool = False) -> bool:
    """Whether a label marks practice. If `weak`, "training" does too."""
    parts = words(text)
    if {"no", "non", "not", "post", "after"} & set(parts):
        return False
    return key(text) == "warmup" or any(
        PRACTICE.match(word) or word.endswith("practice") or (weak and TRAINING.match(word))
        for word in parts
    )


_ONLY_NAMES = f"{PARTICIPANT}|{TRIAL}|correctness|accuracy|condition|congruency|compatibility"
_USUAL = re.compile(
    "|".join((PARTICIPANT, SESSION, BLOCK, TRIAL, ACCURACY, RESPONSE, WORD, INK))
    + "|id|name|condition|trialtype|duration|onset"
)


def is_column_name(text: str) -> bool:
    """Whether a cell names a column of Stroop data, and is hardly ever a value in one."""
    return not text[:1].isdigit() and (is_rt(text) or matches(_ONLY_NAMES, text))


@lru_cache(maxsize=20_000)
def is_usual_name(text: str) -> bool:
    """Whether a cell looks like the name of a column of Stroop data."""
    return bool(_USUAL.fullmatch(key(text)) or is_rt(text) or condition(text))


def matches(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, key(text)))
