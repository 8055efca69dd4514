"""Splitting a pasted command into words. Nothing is run, read or expanded.

`shlex` knows neither `$'…'`, which browsers write, nor whether a `$(…)` was in single quotes.
"""

import re
import shlex

from evalcore.domain.errors import InputError

# A variable's name is kept between two of these, which no command can hold.
VARIABLE = "\0"

_GAP = re.compile(r"(?:\s|[\\`][ \t]*(?:\n|$)|\\(?= +-)|#[^\n]*)+")
_PART = re.compile(
    r"""\$'(?P<escaped>(?:[^'\\]|\\.)*)'|'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]|\\.)*)"
    |(?P<bare>(?:[^\s'"\\|&;<>$]|\$(?!')|\\.)+)""",
    re.VERBOSE | re.DOTALL,
)
_EXPANDED = re.compile(r"\\(.)|(\$\(|`)|\$\{(\w+)[^{}]*\}|\$([A-Za-z_]\w*)", re.DOTALL | re.ASCII)
_ESCAPE = re.compile(
    r"((?:\\x[0-9a-fA-F]{2}|\\[0-3][0-7]{2})+)|\\(u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})|\\(.)",
    re.DOTALL,
)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_FOR_WINDOWS = re.compile(r'\S+ (?:--url )?\^"|[^\n]* \^\n')


def words_of(command: str) -> list[str]:
    """The words up to any pipe or redirection of the output, which do not change a request."""
    text = command.replace("\r\n", "\n").replace(VARIABLE, "").strip().removeprefix("$ ")
    if _FOR_WINDOWS.match(text):
        return _windows_words(text)
    words: list[str] = []
    at = 0
    while True:
        at = gap.end() if (gap := _GAP.match(text, at)) else at
        if at == len(text) or text.startswith(("|", ">", "2>"), at) or text[at:] == ";":
            return words
        if text[at] in "“”‘’":
            raise InputError("The command has curly quotes. Replace them with straight ones.")
        if text[at] in "&;<":
            raise InputError(
                "The command has “{sign}” outside quotes. Paste one curl command, with its address "
                "and its body in quotes.",
                sign=text[at],
            )
        word, start = "", at
        while part := _PART.match(text, at):
            word, at = word + _text_of(part), part.end()
        if at == start:
            raise _open_quote()
        words.append(word)


def _text_of(part: re.Match[str]) -> str:
    if part["escaped"] is not None:
        text = _ESCAPE.sub(_unescaped, part["escaped"]).replace(VARIABLE, "")
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if part["single"] is not None:
        return part["single"]

    def expanded(found: re.Match[str]) -> str:
        if found[2]:
            raise InputError(
                "The command runs another with $(…) or backticks. Put its result in its place."
            )
        if found[1] is None:
            return f"{VARIABLE}{found[3] or found[4]}{VARIABLE}"
        return found[1].strip("\n") if part["bare"] or found[1] in '$`"\\\n' else found[0]

    return _EXPANDED.sub(expanded, part["bare"] or part["double"])


def _unescaped(found: re.Match[str]) -> str:
    if found[1]:
        codes = found[1].split("\\")[1:]
        data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes)
        return data.decode(errors="replace")
    return chr(int(found[2][1:], 16)) if found[2] else _LETTERS.get(found[3], found[0])


def _windows_words(text: str) -> list[str]:
    """A browser's “Copy as cURL (cmd)” puts a caret before each special character."""
    try:
        return shlex.split(re.sub(r"\^(.)", lambda x: x[1].strip("\n"), text, flags=re.DOTALL))
    except ValueError:
        raise _open_quote() from None


def _open_quote() -> InputError:
    return InputError("A quote in the command is never closed. Copy the whole command again.")
