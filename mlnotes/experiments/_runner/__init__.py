"""Run jobs in other processes, within a time limit, and remember them.

`jobs` hands each to a `worker`, and keeps its outcome in the `store`. A stored
outcome is reused while the hash of its `source`, the `fingerprint` of its code
and its other `inputs` are unchanged. `by_value` pickles the user's modules.
"""
