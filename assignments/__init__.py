"""The master notebooks, and the tools that build and grade them."""
