"""Build and grade the assignments, on top of Otter-Grader."""
