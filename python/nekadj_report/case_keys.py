"""The keys of case.par, in which the program has written a case as it was run."""
from configparser import ConfigParser, Error

from nekadj import Folder


def read_case(folder: Folder) -> dict[str, dict[str, str]]:
    """By sections and keys in lower case. A file that is none of the program's has none."""
    parser = ConfigParser(interpolation=None, delimiters=["="], strict=False)
    try:
        parser.read_string(folder.text("case.par"))
    except Error:
        return {}
    return {name.lower(): dict(parser[name]) for name in parser.sections()}
