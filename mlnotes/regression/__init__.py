"""Ridge regression and kernels, for every method that is built on them.

`ridge` fits one penalty and bounds its rounding error, from the rows or from
their `statistics`. `leave_one_out` scores every penalty through the
`eigenbasis`, and `tuning` chooses among them. `known_entries` leaves NaN out.
`kernels`, `nystroem` and `neighbours` compare rows. `zero_diagonal` regresses
columns on each other, `low_rank` has a nuclear norm in place of ridge's
regulariser, and `one_vs_all` any smooth loss in place of squared error.
`threshold` turns scores into decisions.
"""
