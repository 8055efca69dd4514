"""Install into the running Python's environment. The arguments are those of `pip install`.

uv does the work, because it is several times quicker than pip. It does not read pip's settings, so
this hands them over. Where it cannot, or where uv fails, pip does the work.
"""

import ast
import os
import subprocess
import sys
from importlib.util import find_spec

UV = "uv==0.13.15"
# Addresses go in the environment, because they may hold a password.
VARIABLES = {
    "index-url": ("UV_DEFAULT_INDEX", " "),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "constraint": ("UV_CONSTRAINT", " "),
    "timeout": ("UV_HTTP_TIMEOUT", ""),
    "default-timeout": ("UV_HTTP_TIMEOUT", ""),
    "retries": ("UV_HTTP_RETRIES", ""),
}
# These have no bearing on what is installed, or from where.
IGNORED = {
    "break-system-packages",
    "cache-dir",
    "config-file",
    "disable-pip-version-check",
    "no-cache-dir",
    "no-color",
    "no-input",
    "no-warn-script-location",
    "progress-bar",
    "quiet",
    "require-virtualenv",
    "root-user-action",
    "verbose",
}


def pip_settings() -> dict[str, str]:
    """What `pip install` would take from its files and from the environment."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    pairs = [line.partition("=") for line in listed.splitlines()]
    return {
        name.removeprefix(section): text
        for section in ("global.", "install.", ":env:.")
        for name, _, value in pairs
        if name.startswith(section) and (text := ast.literal_eval(value))
    }


def for_uv(settings: dict[str, str]) -> tuple[list[str], dict[str, str]] | None:
    """The options and variables that tell uv the same, or None if a setting has no such twin."""
    # This is pip's way with several indexes: the best version in any of them.
    options, variables = ["--index-strategy=unsafe-best-match", "--system-certs"], {}
    for name, value in settings.items():
        if name in VARIABLES:
            variable, separator = VARIABLES[name]
            variables[variable] = separator.join(value.split())
        elif name == "cert":
            options.append(f"--cert={value}")
        elif name not in IGNORED:
            return None
    return options, variables


def run(module: str, *arguments: str, **variables: str) -> bool:
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.call(command, env=os.environ | variables) == 0


def install(arguments: list[str]) -> bool:
    translated = for_uv(pip_settings())
    if translated and (find_spec("uv") or run("pip", "install", "--quiet", UV)):
        options, variables = translated
        if run("uv", "pip", "install", "-p", sys.executable, *options, *arguments, **variables):
            return True
    print("Installing with pip, which takes a few minutes.", file=sys.stderr, flush=True)
    return run("pip", "install", *arguments)


if __name__ == "__main__":
    sys.exit(0 if install(sys.argv[1:]) else 1)
