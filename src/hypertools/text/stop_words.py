"""Function words. The lists are short on purpose: words such as "home" tell pages apart."""

from w3lib.encoding import html_to_unicode

from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.paths import PathLike
from hypertools.text.tokens import WORD, normalise

_BUILT_IN = {
    "english": """a about after all also am an and any are as at be because been before being
        both but by can could d did do does each for from had has have he her here him his how i
        if in into is it its ll m may me more most must my no nor not of on only or other our out
        over re s shall she should so some such t than that the their them then there these they
        this those through to too under up us ve very was we were what when where which while who
        whom why will with would you your""",
    "dutch": """aan als bij dan dat de die dit door een en er het hij ik in is je maar met naar
        niet of om ook op te uit van voor was we wordt ze zijn""",
    "french": """à au aux avec c ce ces d dans de des du elle en est et il ils j je l la le les
        leur mais n ne nous on ou par pas pour qu que qui s sa se ses son sont sur un une vous y""",
    "german": """aber als am an auch auf aus bei das dass dem den der des die ein eine einem einen
        einer er es für ich im in ist mit nach nicht oder sich sie sind und vom von war wie wir
        wird zu zum zur""",
    "italian": """a al alla che ci come con d da dal dei del della di e è ed gli i il in l la le lo
        ma nel nella non o per più se si sono su un una uno""",
    "portuguese": """a à ao aos as com como da das de do dos e é ela ele em mais mas na não nas no
        nos o os ou para pela pelo por que se seu sua um uma""",
    "spanish": """a al como con de del e el ella en es esta este la las le lo los más me mi no o
        para pero por que se si son su sus un una y""",
}


def built_in_stop_words(language: str) -> list[str]:
    return _BUILT_IN.get("english" if language == "porter" else language, "").split()


def read_stop_words(path: PathLike) -> list[str]:
    """Every word of a text file. A comment runs from `#` or `|` to the end of its line."""
    with files.reading(path, "a file of stop words") as stream:
        text = html_to_unicode(None, stream.read())[1]
    if "\0" in text:
        raise DataError(f"{path}: is not a text file; list the stop words one to a line")
    lines = (line.partition("#")[0].partition("|")[0] for line in text.splitlines())
    words: list[str] = WORD.findall(normalise(" ".join(lines)))
    return words
