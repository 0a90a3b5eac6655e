"""The errors that a user can act on."""


class BotsieveError(Exception):
    """A fault in the input or the request. Its message is shown as it is, with no traceback.

    The message names the remedy in plain words, as a page labels it. Where that is an option, its
    name is in `option`, from which a command names its flag and the API its parameter.
    """

    def __init__(self, *message: object, option: str | None = None) -> None:
        super().__init__(*message)
        self.option = option


class NotFound(BotsieveError):
    """The request names something that the workspace does not hold."""
