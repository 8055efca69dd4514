"""What disks and transfers do to a file."""


def cut(content, count):
    return content[:-count]


def zeroed(content, at, count=4096):
    return content[:at] + bytes(len(content[at : at + count])) + content[at + count :]


def flipped(content, at, bit=0):
    changed = bytearray(content)
    changed[at] ^= 1 << bit
    return bytes(changed)
