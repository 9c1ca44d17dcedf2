"""``mlnotes info``: what is in a file."""

import argparse

from mlnotes.cli import reading
from mlnotes.suggestions.collection import RARE


def run(args: argparse.Namespace) -> int:
    """Print the figures, then the columns."""
    collection = reading.read_collection(args.file, args)
    data, Y, counts = collection.data, collection.observed, collection.counts
    n, c = Y.shape
    order = (-counts).argsort(kind="stable")
    counted = [f"{data.label_names[k]} ({counts[k]})" for k in order]
    rare = counted[c - int((counts < RARE).sum()) :]
    figures = {
        "rows": n,
        "features": data.X.shape[1],
        "labels": c,
        "cardinality": f"{Y.nnz / n:.3f} labels a row, {Y.nnz} in all",
        "unlabelled": f"{(Y.sum(axis=1) == 0).sum()} rows",
        "commonest": reading.listing(counted[:5], 5),
        "rare labels": f"{len(rare)} on fewer than {RARE} rows"
        + (f": {reading.listing(rare[::-1], 10)}" if rare else ""),
        "unknown cells": collection.unknown_cells(),
        "feature gaps": collection.feature_gaps(),
    }
    for name, value in figures.items():
        print(f"{name + ':':<14} {value}")
    print("\nColumns", *reading.describe_columns(collection, args), sep="\n")
    return 0
