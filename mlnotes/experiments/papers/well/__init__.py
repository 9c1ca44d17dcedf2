"""WELL's `protocol`, its `methods` and three `rivals` as it ran them."""
