"""What nekadj raises and warns of. The messages are the program's."""


class Error(Exception):
    """Either of the two errors."""


class InputError(Error, ValueError):
    """A case, a folder or an argument is wrong."""


class RunError(Error, RuntimeError):
    """A flow blew up, a search failed, or the memory or the disk did."""


class RunWarning(UserWarning):
    """A run may not give what is wanted, as with a high CFL number."""
