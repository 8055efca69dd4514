"""API keys typed on a screen. They are in an owner-only file, and in no export or backup.

A key is saved with the address that it was typed for, and is never sent to another address.
"""

import json
import threading

from evalcore.domain.errors import InputError, WorkError
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import KEYS_FILE
from evalcore.store.whole_files import write_whole

_writing = threading.Lock()


def key_for(workspace: Workspace, slot: str, address: str | None) -> str:
    """Empty when the slot has no key for this address."""
    saved = _saved_keys(workspace).get(slot)
    return saved["key"] if saved and saved["address"] == address else ""


def key_to_keep(workspace: Workspace, slot: str, address: str | None) -> str:
    """The slot's key, for a save in which none was typed. Refuses to lose it to a new address."""
    saved = _saved_keys(workspace).get(slot)
    if saved and saved["address"] != address:
        raise InputError(
            "The saved key is sent only to the address that it was typed for. Type the key for "
            "the new address, or tick “Delete the saved key”. Nothing was changed."
        )
    return saved["key"] if saved else ""


def save_key(workspace: Workspace, slot: str, address: str | None, key: str) -> None:
    """Replace the slot's key. An empty one removes it."""
    with _writing:
        saved = {other: entry for other, entry in _saved_keys(workspace).items() if other != slot}
        if key and address:
            saved[slot] = {"address": address, "key": key}
        try:
            write_whole(workspace.folder / KEYS_FILE, json.dumps(saved).encode(), private=True)
        except OSError as error:
            raise WorkError("The key could not be saved: {cause}", cause=error.strerror) from error


def _saved_keys(workspace: Workspace) -> dict[str, dict[str, str]]:
    try:
        return dict(json.loads((workspace.folder / KEYS_FILE).read_text(encoding="utf-8")))
    except FileNotFoundError:
        return {}
