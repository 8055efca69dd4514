import base64
import json
import random

import pytest

from evalcore.client import large_files
from evalcore.client.route_schemas import schema_of
from evalcore.domain.errors import InputError
from evalcore.workflows.documents.documents import import_documents

LARGE = random.Random(0).randbytes(1_000_001)
STANDARD = base64.b64encode(LARGE).decode()


def body(*contents):
    files = ", ".join(f'{{"name": "a\\"content\\": \\"", "content": "{c}"}}' for c in contents)
    return f'{{"files": [{files}]}}'.encode()


def read(*contents):
    files = schema_of(import_documents).read_arguments(body(*contents))["files"]
    return [each.content for each in files]


@pytest.mark.parametrize(
    "written",
    [
        STANDARD,
        base64.urlsafe_b64encode(LARGE).decode(),
        STANDARD.rstrip("="),
        STANDARD.replace("/", "\\/"),
    ],
    ids=["standard", "URL-safe", "unpadded", "escaped"],
)
def test_large_files_arrive_whole_beside_small_ones(written):
    backwards = base64.b64encode(LARGE[::-1]).decode()
    assert read(written, "YQ==", backwards) == [LARGE, b"a", LARGE[::-1]]


def test_pydantic_is_left_only_a_short_text_to_read():
    left, contents = large_files.take_out(body(STANDARD))
    assert (len(json.loads(left)["files"][0]["content"]), *contents.values()) == (24, LARGE)


@pytest.mark.parametrize(
    "written", [f"{STANDARD[:-4]}!!!!", "A" * 32766 + "==" + STANDARD], ids=["sign", "padding"]
)
def test_a_large_file_that_is_not_base64_is_refused(written):
    with pytest.raises(InputError, match=r"files\.0\.content"):
        read(written)
