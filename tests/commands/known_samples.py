"""Profiles whose every sample the test knows, written as `perf script` text."""
import csv
import io
import random
from collections import Counter, namedtuple

from support import text

# `frames` are (function, binary), outermost first. `time` is in microseconds.
Sample = namedtuple("Sample", "frames comm pid tid cpu time event period",
                    defaults=("app", 10, 10, 0, 1_000_000, "cycles", 1))
APP, MPI, LIBC, KERNEL = "/opt/app", "/opt/libmpi.so.40", "/usr/lib/x86_64-linux-gnu/libc.so.6", "[kernel.kallsyms]"
FRAMES = [("main", APP), ("solve", APP), ("step", APP), ("map<int, long>::at", APP), ("map<char, long>::at", APP),
          ("send", MPI), ("poll", MPI), ("memcpy", LIBC), ("schedule", KERNEL)]
THREADS = [("app", 10, 10), ("worker 1", 10, 11), ("worker 2", 10, 12), ("sh", 20, 20)]


def random_samples(seed, count=150, events=("cycles", "faults")):
    rng = random.Random(seed)
    return [Sample(rng.choices(FRAMES, k=rng.randint(1, 6)), *rng.choice(THREADS), rng.randrange(6),
                   5_000_000 + 1000 * i, rng.choice(events), rng.randint(1, 50)) for i in range(count)]


def write_script(path, samples):
    lines = []
    for s in samples:
        lines.append(f"{s.comm} {s.pid}/{s.tid} [{s.cpu:03}] {s.time / 1e6:.6f}: {s.period} {s.event}:")
        for name, binary in reversed(s.frames):
            lines.append(f"\t{0x1000 + 16 * sum(name.encode()):x} {name}+0x4 ({binary})")
        lines.append("")
    path.write_text("\n".join(lines) + "\n")
    return path


def names(sample):
    return [name for name, _ in sample.frames]


def table(*arguments, columns, **more):
    """The rows that a chain gives, as tuples of text."""
    output = text(*arguments, "then", "to-csv", "--columns", columns, **more)
    return [tuple(row) for row in csv.reader(io.StringIO(output))][1:]


def costs(*arguments, by="stack", **more):
    """{(event, cell, ...): cost} of what a chain gives."""
    sums = Counter()
    for period, *key in table(*arguments, columns=f"period,event,{by}", **more):
        sums[tuple(key)] += int(period)
    return sums


def expected_costs(samples, key=lambda sample: (";".join(names(sample)),)):
    sums = Counter()
    for sample in samples:
        sums[(sample.event, *map(str, key(sample)))] += sample.period
    return sums


def totals(sums):
    """{event: cost} of what costs() gives."""
    by_event = Counter()
    for key, cost in sums.items():
        by_event[key[0]] += cost
    return by_event
