"""What the user can put right."""


class DemoError(Exception):
    """Its text names the cause and the remedy."""
