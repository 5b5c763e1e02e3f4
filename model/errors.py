"""Errors whose message is one sentence, fit to show to a user."""


class CoattendError(Exception):
    """Something the user can mend."""


class InputError(CoattendError, ValueError):
    """A question, text, option or file that cannot be used."""


class TooLargeError(InputError):
    """Input past a size limit."""


class ModelError(CoattendError):
    """A model that is missing, damaged or cannot run on the device asked for."""
