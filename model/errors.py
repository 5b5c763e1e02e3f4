"""Errors whose message is one sentence, fit to show to a user."""


class CoattendError(Exception):
    """Something the user can mend."""


class InputError(CoattendError, ValueError):
    """A question, text, option or file that cannot be used."""


class TooLargeError(InputError):
    """Input past a size limit."""


class OverlapError(InputError):
    """An overlap that its window has no room for. Interfaces have their own names for it."""

    def __init__(self, most: int, window: int, name: str = "overlap") -> None:
        super().__init__(f"{name} must be from 0 to {most} tokens for a window of {window}.")
        self.most, self.window = most, window


class ModelError(CoattendError):
    """A model that is missing, damaged or cannot run on the device asked for."""
