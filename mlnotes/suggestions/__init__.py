"""The work behind ``mlnotes complete``. It goes one way: read, score, write.

Read
    A file becomes a `collection`, within the `limits`. `decisions` puts the
    lines of `answer_files` on its items, by `keys` made of their `contents`.
    `zeros` says which of its 0s mean no, and `demo` makes one up.
Score
    One of the `methods` scores the absent tags, and `ranking` picks the best.
Write
    `outputs` writes those, the completed table, and the `report` with its
    `graph` and `spellings`. `explanations` puts the results into words.
"""
