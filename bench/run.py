"""Times colieeflow beside its fastest peers, and prints the ratios as a Markdown table.

A workload is a module in workloads/ with a function `run(bench: Bench) -> Iterator[Row]`.
It raises an error when the two sides' results disagree.
"""

import argparse
import importlib
import os
import sys
import tempfile
import traceback
from pathlib import Path

from harness import ROOT, Bench, Row, Skip


def line(row: Row) -> str:
    peers = ", ".join(f"{name} {seconds:.3g}" for name, seconds in sorted(row.peers.items(), key=lambda p: p[1]))
    target = "" if row.target is None else f"{row.target:g}x" + ("" if row.ratio >= row.target else ", missed")
    return f"| {row.work} | {row.ours:.3g} | {peers} | {row.ratio:.2f}x | {target} | {row.check} |"


def main() -> None:
    known = sorted(path.stem for path in (ROOT / "bench" / "workloads").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(description="Time colieeflow beside its fastest peers.")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(known)}; by default all")
    parser.add_argument("--only", default="", metavar="TEXT", help="run only the cases whose name contains TEXT")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest of so many runs counts (default 3)")
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that the workloads run")
    parser.add_argument("--work", type=Path, default=ROOT / "bench" / ".work", help="folder for binaries and inputs")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(known):
        parser.error(f"no workload {', '.join(sorted(unknown))}; there are {', '.join(known)}")

    # These would hold numpy to slower kernels, or a peer to fewer cores than colieeflow uses.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.pop(name, None)
    kept = args.work.resolve()
    kept.mkdir(parents=True, exist_ok=True)
    print("| Work | Ours (s) | Peers (s) | Ratio to the fastest | Target | Check |\n|---|---|---|---|---|---|")
    failed = []
    for name in args.workloads or known:
        with tempfile.TemporaryDirectory(dir=kept) as scratch:
            bench = Bench(Path(scratch), kept, args.repeats, args.quick, args.only)
            try:
                for row in importlib.import_module(f"workloads.{name}").run(bench):
                    print(line(row), flush=True)
            except Skip as reason:
                print(f"{name}: skipped, because {reason}", file=sys.stderr)
            except Exception:  # the other workloads may take an hour, and need not wait for a repair
                traceback.print_exc()
                failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
