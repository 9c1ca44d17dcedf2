"""The work behind ``mlnotes complete``.

A file becomes a `Collection` (``collection``), a method gives it a
`Completion` (``methods``), and the best absent tags become `Suggestions`
(``ranking``). ``outputs`` writes them, the completed table and the ``report``
with its ``graph`` and ``duplicates``. The answers come back in
``answer_files``, and ``decisions`` puts them on their items by ``keys``, which
are made of the items' ``contents``. ``zeros`` says which 0s mean no,
``limits`` refuses what cannot be done, ``explanations`` puts the results into
words for the report and the command, and ``demo`` makes up a collection.
"""
