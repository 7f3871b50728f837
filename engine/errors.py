"""The one exception that is meant for the user's eyes."""


class Refusal(ValueError):
    """Input that cannot be used. The message is translated, and names the cause and the place."""
