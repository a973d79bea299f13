"""What a section of the report may consist of. Every string is plain text."""
from dataclasses import dataclass
from typing import Any, Sequence, Union

from .style import Figure


@dataclass
class Picture:
    name: str  # of its file; never taken from the input
    figure: Figure
    caption: str


@dataclass
class Animation:
    name: str
    png: bytes
    caption: str


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


@dataclass
class Facts:
    rows: Sequence[tuple[str, Any]]


@dataclass
class Notice:
    text: str
    mood: str = "plain"  # or "good", "bad"


@dataclass
class Listing:
    title: str
    text: str


Item = Union[Picture, Animation, Table, Facts, Notice, Listing]
