"""Both papers' experiments, on the bench.

`reproduction` runs a `protocol`, of `mllrc` or of `well`. `published` sets its
results beside the printed ones, and `tables` lays them out.
"""
