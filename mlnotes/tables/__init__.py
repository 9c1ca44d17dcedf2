"""Tables as people save them: CSV, TSV, xlsx and JSON Lines.

A file becomes a grid of text (``opening``, through ``delimited``, ``workbook``
or ``records``), the grid a table with a header (``layout``), and the table's
columns become labels (``choosing``, ``labels``, ``tags``) and features
(``columns``, ``numbers``).
"""

from mlnotes.tables.reader import read_table

__all__ = ["read_table"]
