"""Tables as people save them: CSV, TSV, xlsx and JSON Lines.

``reader`` turns a file into a data set, ``completed`` writes it back with
more tags, and ``writing`` writes new tables. They go through these layers:

- ``delimited``, ``workbook`` and ``json_lines`` each read and write a format.
  What they read is a ``grid`` of text.
- ``layout`` finds the header and the items in a grid.
- ``label_columns`` finds the labels, helped by ``column_names``, and
  ``label_matrix`` reads them. ``tag_cells`` reads and extends a cell of tags.
- ``columns`` and ``numbers`` make the id and the features of the rest.
- ``cells`` has the spellings of gaps, yes and no, and the formula guard.
"""

from mlnotes.tables.reader import read_table

__all__ = ["read_table"]
