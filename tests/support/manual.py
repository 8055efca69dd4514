"""What the README and the docs say, for tests that hold the product to it."""

import re

from evalcore.bundle import ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def anchors(page):
    """What may follow `#` in a link to the page, as GitHub makes it from each heading."""
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def shell_lines(text):
    """The commands in a page's `sh` and `yaml` blocks, with continued lines joined."""
    blocks = re.findall(r"^ *```(?:sh|yaml)\n(.*?)```", text, re.DOTALL | re.MULTILINE)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [re.sub(r"^\s*(- )?(run: )?", "", line) for line in lines if line.strip()]


def routes():
    """Each documented route's least role and arguments."""
    table = text_of("docs/commands.md").partition("| route |")[2]
    rows = re.findall(r"^\| `(.+?)` \| (\w+) \| (.*?) ?\|", table, re.MULTILINE)
    return {route: (role, arguments) for route, role, arguments in rows}
