"""Write the leaderboard of the chapter on comparing methods.

Usage: python -m benchmarks.leaderboard [--fresh] [TRACK ...]

It goes on from an interrupted run.
"""

import argparse
import shutil

from benchmarks import rivals
from benchmarks.harness import RESULTS
from mlnotes.experiments import leaderboard

# The summaries and tables stay here. The book needs only the cells.
FOLDER = RESULTS.parents[1] / "_build" / "leaderboard"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.leaderboard")
    parser.add_argument(
        "tracks", nargs="*", help=f"any of {', '.join(leaderboard.TRACKS)}"
    )
    parser.add_argument(
        "--fresh", action="store_true", help="rerun every cell"
    )
    given = parser.parse_args()
    if unknown := set(given.tracks) - set(leaderboard.TRACKS):
        parser.error(f"no track is called {min(unknown)!r}")
    for track in given.tracks or leaderboard.TRACKS:
        for task in leaderboard.TRACKS[track].tasks:
            result = leaderboard.run(
                task,
                leaderboard.methods(task, track) | rivals.installed(task),
                track=track,
                out=FOLDER,
                fresh=given.fresh,
                jobs=2,
            )
            print(track, task, result, flush=True)
            for path in result.paths:
                if path.name.endswith(("-cells.csv", "-run.json")):
                    shutil.copy(path, RESULTS)


if __name__ == "__main__":
    main()
