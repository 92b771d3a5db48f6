"""The exceptions: one for each of the C API's statuses, and one for a stale handle."""


class RetconError(Exception):
    """The base of all that Retcon raises. A game's own exception passes through as it is."""


class InvalidArgumentError(RetconError, ValueError):
    """The message names the argument and its limit."""


class InvalidGameError(RetconError, ValueError):
    """A mistake in a declaration."""


class InvalidOptionsError(RetconError, ValueError):
    """A mistake in an `Options` or a scenario."""


class OutOfMemoryError(RetconError, MemoryError):
    """Creation could not reserve all that is needed."""


class OutOfOrderError(RetconError):
    """The call is not allowed at this point."""


class TransportFailedError(RetconError, OSError):
    """A socket could not be opened, or the like."""


class NotAllowedError(RetconError):
    """This machine's role cannot do that, or the thing can only be read."""


class BufferFullError(RetconError):
    """Nothing was taken: try again after an update."""


class BadRecordingError(RetconError):
    """It is damaged, of another game, or of a newer format."""


class StoppedError(RetconError):
    """An earlier exception has ended this run."""


class CheckFailedError(RetconError, AssertionError):
    """The test ran, and found a fault. A test runner counts it as a failure, not as an error."""


class StaleError(RetconError):
    """Something was used after it was closed or despawned, or past its callback or frame."""
