"""Tables as people save them: CSV, TSV, xlsx, JSON and fastText's lines.

`reader` turns a file into a data set, in these steps:

1. `delimited`, `workbook`, `json_lines` or `fasttext` reads a `grid` of text.
2. `layout` finds the header and the items in it.
3. `label_columns` finds the labels, helped by `column_names` and `doubts`.
   `label_matrix` reads them, a column of tags in one of the `styles`.
4. `columns` and `numbers` make the id and the features of the rest.

`new_items` reads a second file like the first. `completed` writes the file
back with more tags, and `writing` writes new tables. `cells` has the spellings
of gaps, yes and no, and the guard against formulas.
"""
