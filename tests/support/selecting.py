"""Selecting words of a document with the mouse."""

from tests.support.chromium import settle

_ENDS = """(text, words) => {
    const first = text.textContent.indexOf(words);
    const edge = (at) => {
        const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
        while (at >= nodes.nextNode().length) at -= nodes.currentNode.length;
        const range = document.createRange();
        range.setStart(nodes.currentNode, at);
        range.setEnd(nodes.currentNode, at + 1);
        return range.getBoundingClientRect();
    };
    const [a, b] = [edge(first), edge(first + words.length - 1)];
    return [[a.left + 1, a.top + a.height / 2], [b.right - 1, b.top + b.height / 2]];
}"""


def select_words(page, words):
    """Drag over the first place where the reader has these words, which must be in view."""
    settle(page)
    start, stop = page.get_by_test_id("reader").locator(".text").evaluate(_ENDS, words)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*stop, steps=4)
    page.mouse.up()
