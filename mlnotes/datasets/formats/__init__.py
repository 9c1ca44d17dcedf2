"""One reader for each file format of the field.

``arff`` builds on ``arff_tokens``, ``arff_header``, ``arff_rows`` and
``arff_labels``, and ``matlab`` on ``matlab_file`` and ``matlab_hdf5``. They
and ``libsvm`` share ``matrices``.
"""
