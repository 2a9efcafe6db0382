"""Every stated limit, and the one error type."""


class InputError(ValueError):
    """Input that cannot be used. The message says what to change.

    `setting` names the control at fault, where there is one, so that a page can answer beside it.
    """

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


# Estimators

# Tables

# Runs
