"""What grading one submission's code gives."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    """A status, why it is so, and each question's points and messages.

    Only the status ``"graded"`` has points for every question.
    """

    status: str
    note: str = ""
    points: dict[str, float] = field(default_factory=dict)
    messages: dict[str, list[str]] = field(default_factory=dict)
    possible: dict[str, float] = field(default_factory=dict)
