import pytest

from evalcore.domain.errors import InputError
from evalcore.formats import decoding

CHINESE = "员工每年可以休假十天，需要提前申请。\n" * 100


def read(content):
    with decoding.open_text(content) as text:
        return text.read()


@pytest.fixture(autouse=True)
def _small_sample(monkeypatch):
    monkeypatch.setattr(decoding, "_SAMPLE", 1001)


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
@pytest.mark.parametrize("shift", ["", "a", "ab"])
def test_a_sample_that_ends_inside_a_character_gives_the_encoding(encoding, shift):
    assert read((shift + CHINESE).encode(encoding)) == shift + CHINESE


def test_what_follows_a_sample_of_ascii_is_read_as_utf8_or_refused():
    text = "leave,days\n" * 100 + CHINESE
    assert read(text.encode()) == text
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(text.encode("gb18030"))
