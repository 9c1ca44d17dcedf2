"""The work behind ``mlnotes complete``.

A file becomes a `Collection`, a method gives it a `Completion`, and the best
absent tags become `Suggestions`, which go to a table and to a report.
"""
