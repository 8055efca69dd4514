"""Get a Chromium for the browser tests, unless the machine has one."""

import os
import shutil
import subprocess
import sys

from tests.support.chromium import installed_chromium


def by_apt():
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    steps = (["update"], ["install", "-y", "chromium", "fonts-noto-cjk"])
    return all(subprocess.call(["apt-get", "-qq", *step], env=quiet) == 0 for step in steps)


if __name__ == "__main__" and not installed_chromium() and not by_apt():
    sys.exit(subprocess.call([sys.executable, "-m", "playwright", "install", "chromium"]))
