"""One reader for each file format of the field.

``arff`` builds on ``arff_tokens``, ``arff_header``, ``arff_rows`` and
``arff_labels``; ``extreme`` on ``libsvm``; and ``matlab`` on ``matlab_file``.
They share ``numerals`` and ``matrices``.
"""
