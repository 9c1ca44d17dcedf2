"""Speed, memory and accuracy against their targets: ``make bench``."""
