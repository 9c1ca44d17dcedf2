"""ML-LRC's `protocol`, its `methods` and their `ablations`."""
