"""Times the reading of a FAERS quarter that repeats real reports under new ids. See `docs/evaluation/speed.md`.

Usage: python -m benchmarks.listings SHARED COUNT [--shuffled] [--background]
"""

import gzip
import random
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from itertools import cycle
from pathlib import Path

import psutil

from app.case.records import Failure
from app.intake import files
from app.intake.listings import background


def real_tables(shared: Path) -> dict[str, list[str]]:
    """The sample has no INDI or THER table, so each drug gets an indication, and every second one a period."""
    paths = sorted((shared / "signals/faers_2020q3").iterdir())
    found = {path.name[:4]: gzip.decompress(path.read_bytes()).decode("latin-1").splitlines() for path in paths}
    drugs = ["$".join(line.split("$")[:3]) for line in found["DRUG"][1:]]
    found["INDI"] = ["primaryid$caseid$indi_drug_seq$indi_pt", *(f"{drug}$Hypertension" for drug in drugs)]
    header = "primaryid$caseid$dsg_drug_seq$start_dt$end_dt$dur$dur_cod"
    found["THER"] = [header, *(f"{drug}$20190304$202002$$" for drug in drugs[::2])]
    return found


def write_quarter(shared: Path, target: Path, count: int, shuffled: bool) -> int:
    """Returns the number of rows."""
    tables, written = real_tables(shared), 0
    keys = [line.partition("$")[0] for line in tables["DEMO"][1:]]
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, (header, *lines) in tables.items():
            rests = defaultdict(list)
            for key, _, rest in (line.split("$", 2) for line in lines):
                rests[key].append(rest)
            reports = list(zip(range(10_000_000, 10_000_000 + count), cycle(keys)))
            if shuffled:
                random.Random(name).shuffle(reports)
            with package.open(f"ASCII/{name}20Q3.txt", "w") as file:
                file.write(f"{header}\n".encode())
                for case, key in reports:
                    file.write("".join(f"{case}1${case}${rest}\n" for rest in rests[key]).encode("latin-1"))
                    written += len(rests[key])
    return written


def main(shared: Path, count: int, options: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = write_quarter(shared, path := Path(folder, "quarter.zip"), count, "--shuffled" in options)
        process, read = psutil.Process(), 0
        start, before = time.process_time(), (peak := process.memory_info().rss)
        for item in background.read(path) if "--background" in options else files.read([path], files.ImportOptions()):
            read += not isinstance(item, Failure)
            peak = max(peak, process.memory_info().rss) if read % 200 == 1 else peak
        speed = read / (time.process_time() - start)
    print(
        f"{read:,} reports in {rows:,} rows: {speed:,.0f} a second, {before >> 20} MB before, {peak >> 20} MB at most"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
