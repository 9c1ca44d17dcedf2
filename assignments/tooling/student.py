"""Who handed a submission in."""

from dataclasses import dataclass, field


@dataclass
class Student:
    """One row of the gradebook: a student, or a group in Moodle.

    ``late`` is "yes", "no", or empty if the export does not say. ``entries``
    are the names that the student's files or folders have in the export.
    ``members`` has a group's names, by participant number. ``unmatched`` says
    that no worksheet has told whether Moodle's id is a student's or a group's.
    """

    name: str
    system: str = "folder"
    id: str = ""
    email: str = ""
    late: str = ""
    entries: list[str] = field(default_factory=list)
    members: dict[str, str] = field(default_factory=dict)
    unmatched: bool = False

    @property
    def key(self) -> str:
        """What stays the same from one export to the next."""
        return f"{self.system}:{self.id or self.email or self.name}"
