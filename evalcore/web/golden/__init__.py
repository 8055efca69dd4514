"""The views of the screens for documents and golden questions."""
