"""Tables as people save them: CSV, TSV, xlsx and JSON Lines.

A file becomes a grid of text (``opening``, through ``delimited``, ``workbook``
or ``records``), the grid a table with a header (``layout``), and the table's
columns become labels (``choosing``, ``labels``, ``tags``) and features
(``columns``, ``numbers``).
"""

from mlnotes.datasets.table.features import TableFeatures
from mlnotes.datasets.table.reader import read_table

__all__ = ["TableFeatures", "read_table"]
