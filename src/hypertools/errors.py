"""The errors that the library raises. Each message is one line: the file, the cause, the cure."""


class HypertoolsError(Exception):
    """Base of every error that is the caller's to fix."""


class DataError(HypertoolsError):
    """An input is missing, of the wrong kind or unusable."""


class UsageError(HypertoolsError):
    """The call asks for something that does not exist, or for things that do not go together."""
