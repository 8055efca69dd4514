"""One spelling for every number, so that 十五, fifteen and 15 match and 50 does not."""

import re
from collections.abc import Iterable
from decimal import Decimal

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_MONTHS = "January February March April May June July August September October November December"

_VALUES = {
    **{word: value for value, word in enumerate(_ONES.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 3)},
    **{digit: value for value, digit in enumerate("零一二三四五六七八九")},
    "〇": 0,
    "两": 2,
}
_SCALES = {
    "十": 10,
    "百": 100,
    "千": 1000,
    "万": 10**4,
    "亿": 10**8,
    "hundred": 100,
    "thousand": 1000,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SHORT_SCALES = {"k": "thousand", "m": "million", "bn": "billion"}
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}

_FIGURE = r"\d+(?:\.\d+)?"
_SCALE = "(?:hundred|thousand|million|billion|trillion)"
_UNIT = "|".join(_ONES.split()[1:10])
_SMALL = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{_UNIT})\b)?"
    rf"|{_ONES.replace(' ', '|')}|{_ORDINALS.replace(' ', '|')})\b"
)
_ENGLISH = re.compile(
    rf"\b(?:{_SMALL}|(?:{_FIGURE}|a)(?= {_SCALE}\b))(?: {_SCALE}\b(?:(?: and)? {_SMALL})?)*",
    re.ASCII,
)
_MONEY = re.compile(rf"(?<=[$£€¥])({_FIGURE})(k|m|bn)\b")
_CHINESE = re.compile(
    rf"(?<![\d.]){_FIGURE} ?[百千万亿]+(?![米克瓦卡帕分])"
    r"|[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]*"
    r"(?:点[零一二三四五六七八九]+(?![十刻])[万亿]?)?"
)
# Words that hold a numeral and state no number.
_IDIOM = re.compile(
    r"([统唯万同逐单专之]一|[一两][般些定起直切样致律旦并经同共侧者边]|进一步|第三方|四面八方|[每任某另这那哪上下]一"
    r"|(?<![一二三四五六七八九])十分(?![钟之])|零[食售件钱部]|四[川处周](?![岁年]))"
)
_MONTH = "|".join(rf"{name}\b|{name[:3]}\b\.?" for name in _MONTHS.split())
# "May" and "March" are months only beside a number, or after "in".
_DATED = re.compile(
    rf"(?:(?<=\d )|(?<=\d[snrt][tdh] )|(?<=\bin )|(?<=\bof ))(?:{_MONTH})|\b(?:{_MONTH})(?=,? \d)"
    rf"|\b(?!May|Mar)(?:{_MONTHS.replace(' ', '|')})\b"
)
_CLOCK = re.compile(
    r"(下午|傍晚|晚上|晚间)? ?(?<![\d.])(\d{1,2})"
    r"(?::(\d\d)(?!\d)| ?点(?:(半)|钟|整)?|(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?"
)


def with_digits(text: str) -> str:
    """The text in lower case, with its numbers, months and times of day in plain digits."""
    text = _DATED.sub(lambda month: f" {_MONTH_NUMBERS[month[0][:3]]} ", text).casefold()
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))|(?<=\d)(?:st|nd|rd|th)\b|百分之", "", text)
    text = re.sub(r"(?<![上下前后大])半年", "6个月", text)
    text = _MONEY.sub(lambda money: f"{money[1]} {_SHORT_SCALES[money[2]]}", text)
    text = _ENGLISH.sub(lambda words: _total(re.findall(r"[\w.]+", words[0])), text)
    text = "".join(
        part if index % 2 else _CHINESE.sub(_chinese, part)
        for index, part in enumerate(_IDIOM.split(text))
    )
    text = re.sub(r"(?<![\d.])([1-9])成(?![员功为立本不])", r"\g<1>0", text)
    text = _CLOCK.sub(_clock, text)
    return re.sub(_FIGURE, lambda figure: _plain(Decimal(figure[0])), text)


def rounds_to(stated: str, exact: str) -> bool:
    """Whether `stated` is a large number's round form, as 180 million is of 181,674,817."""
    zeros = len(stated) - len(stated.rstrip("0"))
    if zeros < 3 or len(stated) - zeros < 2 or not (stated.isdecimal() and exact.isdecimal()):
        return False
    return bool(abs(Decimal(stated) - Decimal(exact)) < Decimal(10) ** zeros)


def _chinese(numeral: re.Match[str]) -> str:
    whole, _, fraction = numeral[0].partition("点")
    parts = re.findall(rf"{_FIGURE}|\S", whole)
    if fraction:
        decimals = "".join(str(_VALUES.get(digit, "")) for digit in fraction)
        return _total([f"{_total(parts)}.{decimals}", *fraction[len(decimals) :]])
    if all(part in _VALUES for part in parts):
        # 二〇二四 is read digit by digit, and 三四 is "three or four".
        return ("" if len(parts) > 2 else " ").join(str(_VALUES[part]) for part in parts)
    if len(parts) > 2 and parts[-1] in _VALUES and parts[-2] in "百千万":
        # 一千五 is 1,500.
        parts.append({"百": "十", "千": "百", "万": "千"}[parts[-2]])
    return _total(parts)


def _total(parts: Iterable[str]) -> str:
    """Both languages add digits, and multiply by a scale all the smaller terms before it."""
    terms: list[Decimal] = []
    for part in parts:
        if scale := _SCALES.get(part):
            smaller = sum(term for term in terms if term < scale)
            terms = [*(term for term in terms if term >= scale), Decimal(smaller or 1) * scale]
        elif part not in ("a", "and"):
            terms.append(Decimal(_VALUES.get(part, part)))
    return _plain(sum(terms, Decimal()))


def _clock(time: re.Match[str]) -> str:
    evening, hour, minutes, half, meridiem = time.groups()
    late = (evening or meridiem == "p") and int(hour) < 12
    return f" {int(hour) + 12 * bool(late)} {int(minutes or (30 if half else 0)) or ''} "


def _plain(number: Decimal) -> str:
    digits = f"{number:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
