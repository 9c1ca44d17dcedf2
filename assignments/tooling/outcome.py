"""What grading one submission gives."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    """A status, why it is so, and each question's points and messages."""

    status: str
    note: str = ""
    points: dict[str, float] = field(default_factory=dict)
    messages: dict[str, list[str]] = field(default_factory=dict)
