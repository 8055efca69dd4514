"""Telling an answer that declines from one that answers, in Chinese and English."""

import re

from evalcore.domain.text import normalise

_SOURCE = (
    r"(?:contexts?|documents?|documentation|passages?|sources?|text|knowledge base|information"
    r"|materials?|handbook|manual|excerpts?)"
)
_ENGLISH = re.compile(
    r"\b(?:(?:i|we) (?:really )?(?:do not|don't) "
    r"(?:know|have (?:\w+ ){0,3}(?:information|details))"
    r"|(?:i|we)(?: am|'m| was| are)? (?:cannot|can't|can not|could not|couldn't|unable to"
    r"|not able to|wasn't able to|did not|didn't) "
    r"(?:answer|find|determine|help|provide|locate|say|tell)"
    r"|i(?: am|'m) not (?:sure|certain)\b(?!,? but)"
    r"|(?:cannot|can't) be (?:answered|determined) (?:from|based)"
    rf"|{_SOURCE}(?:(?: provided| given)? (?:does not|doesn't|do not|don't) "
    r"(?:contain|mention|say|provide|specify|cover|include|state|address)"
    r"| (?:says? nothing|makes? no mention|(?:is|are) silent))"
    r"|(?:no|not enough|insufficient) (?:relevant )?information (?:\w+ ){0,2}"
    r"(?:found|available|provided|to answer|about|on|in the)\b"
    r"|no relevant content was found\b|answer you are looking for is not found\b)"
    rf"|n[o']t (?:found|mentioned|specified|covered|provided) in the (?:\w+ )?{_SOURCE}"
    r"|^(?:unknown|no answer|no idea|unanswerable|empty response)\W*$"
)
_CHINESE = re.compile(
    r"^(?:未知|未提及|无答案)\W*$"
    r"|(?:^|我|我们|抱歉|对不起)\W?(?:也|暂时|目前)?(?:不知道|不清楚|无法确定|无法提供(?!.*[的时],))"
    r"|(?:无法|不能|没法|没有办法)(?:为[您你]|准确|直接)?(?:回答|解答|作答)"
    r"|(?:根据|从|依据).{0,12}(?:文档|资料|上下文|材料|信息|内容)\W?(?:中|里)?\W?无法(?:确定|得知|判断)"
    r"|(?:没有?能?|未能?|无法)(?:在.{1,15}?)?(?:找到|查到|查询到|检索到).{0,20}"
    r"(?:信息|内容|答案|资料|规定|说明)"
    r"|(?:文档|资料|知识库|上下文|手册|材料|信息|内容)[中里]?并?(?:没有|未)(?:明确)?"
    r"(?:提及|提到|包含|涉及|说明|相关|关于)"
    r"|(?:没有|暂无)(?:相关|足够)的?(?:信息|资料|内容)"
)
# Each refusal has one of its language's denials, which are ten times as quick to look for.
_DENIALS = {
    _ENGLISH: (
        "no ",
        "not ",
        "n't",
        "nothing",
        "unable",
        "unanswerable",
        "unknown",
        "silent",
        "insufficient",
        "empty",
    ),
    _CHINESE: ("不", "没", "未", "无"),
}
_FIRST_SENTENCE = re.compile(
    r"(?:(?:i'm |i am )?sorry\W+|很?抱歉\W+|对不起\W+)?.*?(?:[。!?]|\. |$)"
)
_OPENING_CHARACTERS = 400


def is_refusal(text: str) -> bool:
    """Whether the first sentence declines. A caveat after an answer is no refusal."""
    said = normalise(text[:_OPENING_CHARACTERS]).replace("’", "'")
    for refusal, denials in _DENIALS.items():
        opening = any(map(said.__contains__, denials)) and _FIRST_SENTENCE.match(said)
        if opening and refusal.search(opening[0]):
            return True
    return False
