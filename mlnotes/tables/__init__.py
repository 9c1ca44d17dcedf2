"""Tables as people save them: CSV, TSV, xlsx and JSON Lines.

``reader`` turns a file into a data set, ``completed`` writes it back with
more tags, ``new_items`` reads a second file like it, and ``writing`` writes
new tables. They go through these layers:

- ``delimited``, ``workbook``, ``json_lines`` and ``fasttext`` each read a
  format into a ``grid`` of text. They, ``workbook_editing`` and
  ``json_editing`` also change its cells in place.
- ``layout`` finds the header and the items in a grid.
- ``label_columns`` finds the labels, helped by ``column_names``, and
  ``label_matrix`` reads them. ``doubts`` finds columns that mislead.
- ``style_learning`` finds how a column writes its tags (``tag_styles`` or
  ``vectors``), through ``list_styles``, ``plain_styles`` and ``separators``.
  ``tag_writer`` adds tags in that style.
- ``columns`` and ``numbers`` make the id and the features of the rest.
- ``cells`` has the spellings of gaps, yes and no, and the formula guard.
"""

from mlnotes.tables.reader import read_table

__all__ = ["read_table"]
