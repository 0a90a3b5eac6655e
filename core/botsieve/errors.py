"""The errors that a user can act on."""


class BotsieveError(Exception):
    """A fault in the input or the request. Its message is shown as it is, with no traceback."""


class NotFound(BotsieveError):
    """The request names something that the workspace does not hold."""
