"""Hiding phone numbers, ID numbers, card numbers and email addresses in what users wrote.

A number is judged by its form, by its check digit and by the words beside it. Every pattern has a
bounded length, so the time is in proportion to the text.
"""

import hmac
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal

Kind = Literal["phone", "id", "card", "email"]

# Chinese keyboards type these in full width. Each stays one character, so offsets hold.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(wide): ord(narrow) for wide, narrow in zip("\u3000\xa0‐‑–—", "  ----", strict=True)
}
_DIGITS = re.compile(r"\d(?:[ \u3000\xa0.()（）\-－‐‑–—]{0,2}+\d){5,}+")
_DATE = re.compile(r"(?:19|20)\d\d[-.]\d\d?[-.]\d\d?(?: \d\d?)?")
_EMAIL = re.compile(
    r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{1,64}+[@＠](?:[A-Za-z0-9-]{1,63}+\.){1,8}"
    r"(?!(?:png|jpe?g|gif|svg|webp)\b)[A-Za-z]{2,24}"
)
_BEFORE, _AFTER = 48, 8
_GAP = r"(?:[\s:=#\"'*.,(]|号码|号|是|为|number|num|no|is|id){0,8}"


def _cue(words: str) -> re.Pattern[str]:
    """Whether a text ends by announcing such a number."""
    return re.compile(rf"(?:{words}){_GAP}$", re.I | re.A)


_PHONE_CUE = _cue(
    r"电话|電話|手机|手機|座机|联系方式|致电|拨打|微信|\b(?:tel|(?:tele|cell)?phone|mobile|cell"
    r"|vx|wx|whatsapp|(?:call|text|reach) me (?:on|at))_?"
)
_ID_CUE = _cue(r"身份[证證]|身分證字?|证件|护照|護照|\b(?:passport|ssn|hkid|national id|id card)_?")
_CARD_CUE = _cue(r"银行卡|信用卡|借记卡|储蓄卡|\b(?:credit|debit|bank) card")
_OTHER_CUE = _cue(
    r"[订訂保运快递工账货]{1,2}[单單](?:编)?|单号|(?<![证證件])编号|流水|合同|发票|快递|序列|批次|条码|金额|[$¥￥€£]"
    r"|\b(?:order|policy|invoice|tracking|ticket|serial|sku|isbn|imei|ref(?:erence)?|claim"
    r"|contract|transaction|amount|total|usd|rmb|cny)_?"
)
_UNIT = re.compile(r" ?(?:元|万|亿|美元|块|%|(?:usd|rmb|cny|dollars|ms|bytes)\b)", re.I | re.A)


def _digits(written: str) -> str:
    return "".join(filter(str.isdigit, written))


def _is_card(written: str) -> bool:
    digits = _digits(written)
    doubled = (sum(divmod(int(d) * (1 + at % 2), 10)) for at, d in enumerate(reversed(digits)))
    issued = r"(?:4\d{15}|4\d{12}|3[47]\d{13}|3[0568]\d{12,14}|(?:5|2[2-7])\d{14,15}|[46]\d{15,18})"
    return bool(re.fullmatch(issued, digits)) and sum(doubled) % 10 == 0


def _is_resident_id(written: str) -> bool:
    """The check character of GB 11643."""
    *digits, check = re.findall("[0-9X]", written.upper())
    total = sum(int(digit) * 2 ** (17 - at) for at, digit in enumerate(digits))
    return "10X98765432".index(check) == total % 11


def _is_phone(written: str) -> bool:
    """A number that starts with 400 or 800 is a firm's hotline."""
    return 7 <= len(_digits(written)) <= 15 and not re.match("[48]00", written)


def _is_international(written: str) -> bool:
    return 9 <= len(_digits(written)) <= 15 and not re.fullmatch(
        r"\+\d+\.\d+|\+\d{1,3}( 000)+", written
    )


def _whole(pattern: str) -> re.Pattern[str]:
    """A number that is not part of a longer one, of a code or of a decimal."""
    starts = r"(?:(?<![0-9A-Za-z])|(?<=\\[nrt]))(?<!0\.)(?<!\d\d\.)(?<![A-Za-z]-)"
    ends = r"(?![0-9A-Za-z]|\.\d{1,2}(?!\d)|-[0-9A-Za-z]{1,10}(?![0-9A-Za-z]))"
    return re.compile(f"{starts}(?:{pattern}){ends}", re.A)


_BIRTH = r"(?:19|20)\d\d ?(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])"
_CARD = r"\d{13,19}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{6} \d{13}"
_LONG_CARD = r"\d{4}(?:[ -]\d{4}){3}[ -]\d{1,3}"
# Each form with its test, and the cue that it needs, if any. The first to fit a number has it.
_FORMS: tuple[tuple[Kind, re.Pattern[str], Callable[[str], bool], re.Pattern[str] | None], ...] = (
    ("id", _whole(rf"[1-8]\d{{5}}[ -]?{_BIRTH}[ -]?\d{{3}}[\dXx]"), _is_resident_id, None),
    ("id", _whole(r"\d{17}[\dXx]|\d{15}|\d{9}|[A-Za-z]{1,2}\d{6,9}(?:\([\dA]\))?"), bool, _ID_CUE),
    ("id", _whole(r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"), bool, None),
    ("card", _whole(_LONG_CARD), _is_card, None),
    ("card", _whole(_CARD), _is_card, None),
    ("card", _whole(f"{_LONG_CARD}|{_CARD}"), bool, _CARD_CUE),
    ("phone", _whole(r"(?:\(?(?:\+|00)?86\)?[ -]?)?1[3-9]\d[ .-]?\d{4}[ .-]?\d{4}"), bool, None),
    (
        "phone",
        _whole(r"\+[1-9]\d{0,2}(?:[ .-]?\(?\d{1,4}\)?){2,6}(?<!\))"),
        _is_international,
        None,
    ),
    (
        "phone",
        _whole(r"(?:0[1-9]\d{1,2}[ -]|\(0[1-9]\d{1,2}\) ?)[2-9]\d{2,3}[ -]?\d{4}(?:-\d{1,4})?"),
        bool,
        None,
    ),
    (
        "phone",
        _whole(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}"),
        _is_phone,
        None,
    ),
    ("phone", re.compile(r"(?<![0-9])1[3-9][0-9]{9}(?![0-9A-Za-z])"), bool, _PHONE_CUE),
    ("phone", _whole(r"\(?\d{2,5}\)?(?:[ .-]?\d{2,5}){1,4}"), _is_phone, _PHONE_CUE),
)


def placeholder(kind: Kind) -> str:
    return f"[{kind.upper()}]"


class Masker:
    """`found` has each different value that was masked, by its kind, with the words around it."""

    def __init__(self, secret: str) -> None:
        self.found: dict[Kind, dict[str, str]] = {}
        self._secret = secret.encode()
        self._done: dict[str, str] = {}

    def text(self, text: str, label: str = "") -> str:
        """`label` is a field's name, which says what its value is as the words before it would."""
        if label:
            return self._masked(f"{label}: {text}", len(label) + 2)
        # Passages and earlier turns come many times over.
        if (masked := self._done.get(text)) is None:
            masked = self._done[text] = self._masked(text)
        return masked

    def name(self, name: str) -> str:
        """Things that are known by such a number, as users often are, must stay apart."""
        masked = self.text(name)
        if masked == name:
            return name
        return f"{masked}-{hmac.new(self._secret, name.encode(), 'sha256').hexdigest()[:12]}"

    def value(self, value: Any, label: str = "") -> Any:
        """Any JSON value, with its keys."""
        if isinstance(value, dict):
            return {self.name(key): self.value(part, key) for key, part in value.items()}
        if isinstance(value, list):
            return [self.value(part, label) for part in value]
        if isinstance(value, float) and value.is_integer() and 1e6 < value < 1e19:
            masked = self.value(int(value), label)
            return masked if isinstance(masked, str) else value
        if isinstance(value, int) and abs(value) > 1e6:
            return value if (masked := self.text(str(value), label)) == str(value) else masked
        return self.text(value, label) if isinstance(value, str) else value

    def _masked(self, text: str, position: int = 0) -> str:
        if not ("@" in text or "＠" in text or _DIGITS.search(text)):
            return text[position:]
        pieces = []
        for start, end, kind in sorted(_personal(text), key=lambda span: (span[0], -span[1])):
            if start >= position:
                pieces += [text[position:start], placeholder(kind)]
                around = text[max(start - 16, 0) : end + 16]
                self.found.setdefault(kind, {}).setdefault(text[start:end], around)
                position = end
        return "".join([*pieces, text[position:]]) if position else text


def _personal(text: str) -> Iterator[tuple[int, int, Kind]]:
    if "@" in text or "＠" in text:
        yield from ((*found.span(), "email") for found in _EMAIL.finditer(text))
    for run in _DIGITS.finditer(text):
        if _DATE.fullmatch(run[0]):
            continue
        offset = max(run.start() - _BEFORE, 0)
        near = text[offset : run.end() + _AFTER].translate(_NARROW)
        first, last = run.start() - offset, run.end() - offset
        taken = bytearray(len(near))
        for kind, form, test, cue in _FORMS:
            # A number may start with a bracket, a plus or two letters before its first digit.
            for found in form.finditer(near, max(first - 2, 0)):
                start, end = found.span()
                if start >= last or any(taken[start:end]) or not test(found[0]):
                    continue
                before = near[max(start - _BEFORE, 0) : start]
                if cue.search(before) if cue else not _is_other(before, near, end):
                    taken[start:end] = b"\1" * (end - start)
                    yield offset + start, offset + end, kind


def _is_other(before: str, text: str, end: int) -> bool:
    """Whether the words around a number call it an order, a policy or an amount."""
    if _PHONE_CUE.search(before) or _ID_CUE.search(before) or _CARD_CUE.search(before):
        return False
    return bool(_OTHER_CUE.search(before) or _UNIT.match(text, end))
