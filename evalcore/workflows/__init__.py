"""One function a use case. Pages, commands and routes all call these."""
