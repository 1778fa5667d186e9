"""Writes COUNT small profiles of mixed formats below FOLDER, and prints the total of their periods."""
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "commands"))
from known_samples import random_samples, write_script  # noqa: E402
from perf_peer import script_totals  # noqa: E402
from support import CORPUS, profconv  # noqa: E402

EVENT = "cpu-clock:u"


def main(folder, count):
    recording = CORPUS / "demo.perf.data"
    recorded_total = script_totals(recording)[EVENT]
    total = 0
    for number in range(count):
        path = folder / f"node {number % 7}" / f"rank{number}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % 4 == 0:
            path.write_bytes(recording.read_bytes())
            total += recorded_total
            continue
        samples = random_samples(number, 40, [EVENT])
        write_script(path, samples)
        total += sum(sample.period for sample in samples)
        if number % 4 == 1:
            path.write_bytes(profconv("to-pprof", path).stdout)
    print(total)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
