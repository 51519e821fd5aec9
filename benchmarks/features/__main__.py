"""Times every feature, on an input and on one ten times as large, and prints the tables in Markdown.

    python -m benchmarks.features ../shared FOLDER --server postgresql://name:password@server/postgres

The workspaces and files in FOLDER are built once and used again. Delete it after a change of the workspace's format.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.features import commands, window
from benchmarks.features.driver import PROGRESS
from benchmarks.features.timing import FAILED, Features, Time, Timing
from benchmarks.features.workspaces import Site

Results = dict[Site, dict[str, Timing]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--server", help="an account that may create databases. Theirs are named caselight_benchmark_*")
    parser.add_argument("--sizes", type=int, nargs="+", default=[400, 4000], help="reports in each workspace")
    parser.add_argument("--national", type=int, default=200_000, help="cases in the largest workspace")
    parser.add_argument("--only", default="", help="a regular expression for the features' names")
    tables = ["window", "commands", "national"]
    parser.add_argument("--tables", nargs="+", choices=[*tables, "national-server"], default=tables)
    parser.add_argument("--no-local", action="store_true")
    given = parser.parse_args()
    shared, folder = given.shared.resolve(), given.folder.resolve()
    servers = [None] * (not given.no_local) + [given.server] * bool(given.server)
    sites = [Site(shared, folder, size, server) for server in servers for size in given.sizes]
    largest = {"national": None, "national-server": given.server}
    for name in given.tables:
        way = commands if name == "commands" else window
        places = [Site(shared, folder, min(given.sizes), largest[name], given.national)] if name in largest else sites
        results = {site: dict(_run(way, site, given.only)) for site in places}
        print("\n".join(_table(way.FEATURES, results, way is window)), end="\n\n", flush=True)


def _run(way, site: Site, pattern: str) -> Iterator[tuple[str, Timing]]:
    site.make_copy()
    for timing in way.timings(site, pattern):
        times = f"{_cell(timing.taken):16}{_cell(timing.blocked):16}"
        print(f"{_heading(site):16}{timing.name:52}{times}{timing.progress or timing.megabytes or ''}", file=sys.stderr)
        yield timing.name, timing


def _table(features: Features, results: Results, in_window: bool) -> Iterator[str]:
    last = ["Longest block", "Progress"] if in_window else ["Most MB"]
    yield _row(headings := ["Seconds (of the processor)", *map(_heading, results), *last])
    yield "|---" * len(headings) + "|"
    sizes = dict.fromkeys(site.size for site in results if not site.inserted)
    for each in features:
        timings = [found.get(each.name) for found in results.values()]
        if not (known := list(filter(None, timings))):
            continue
        counts = " and ".join(f"{each.count(size):,}" for size in sizes)
        name = f"{each.name}: {counts} {each.unit}" if each.unit and sizes else each.name
        blocked = Time(max(e.blocked.wall for e in known), max(e.blocked.processor for e in known))
        shown = max((e.progress for e in known), key=PROGRESS.index)
        worst = [_cell(blocked), shown] if in_window else [str(max(e.megabytes for e in known))]
        yield _row([name, *(_cell(e.taken) if e else "" for e in timings), *worst])


def _heading(site: Site) -> str:
    return f"{'Server' if site.server else 'Local'}, {site.inserted or site.size:,}"


def _cell(time: Time) -> str:
    return "failed" if time == FAILED else f"{_seconds(time.wall)} ({_seconds(time.processor)})" * bool(time.wall)


def _seconds(value: float) -> str:
    return f"{value:.{2 if value < 1 else 1}f}"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
