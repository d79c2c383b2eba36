"""The ways in which an op can fail to get a meaning."""


class InvalidError(Exception):
    """LLVM 22's verifier rejects the op; the message has the numbers that clash."""


class WrongTypeError(InvalidError):
    """The op would be valid with another result type (for an insert, another source type)."""


class NotModelledError(Exception):
    """The op is valid, but what it computes is not known in this case. It stays opaque; the message says why."""


class SuspectError(NotModelledError):
    """The op may pass LLVM's verifier, but is probably not what the user meant, so it also gets a warning."""


def require(condition: object, message: str, error: type[Exception] = InvalidError) -> None:
    if not condition:
        raise error(message)
