"""Makes a profile several times as long, to see how time and memory grow."""
import json
import re
import struct
import subprocess
from pathlib import Path


def perf_data(data, times, out):
    """Plays the records again and again, each time later. For the fields that our recordings have."""
    start, size = struct.unpack_from("<QQ", data, 40)
    records, places, at = bytearray(data[start:start + size]), [], 0
    while at < size:
        kind, _, length = struct.unpack_from("<IHH", records, at)
        if kind < 64:
            places.append(at + (24 if kind == 9 else length - 8))
        at += length
    out.write(data[:48] + struct.pack("<Q", size * times) + data[56:start])
    for _ in range(times):
        out.write(records)
        for place in places:
            struct.pack_into("<Q", records, place, struct.unpack_from("<Q", records, place)[0] + 10**12)
    tail = bytearray(data[start + size:])
    for entry in range(int.from_bytes(data[72:104], "little").bit_count()):
        struct.pack_into("<Q", tail, 16 * entry, struct.unpack_from("<Q", tail, 16 * entry)[0] + size * (times - 1))
    out.write(tail)


def repeated(data, times, out):
    for _ in range(times):
        out.write(data)


def collapsed(data, times, out):
    for copy in range(times):
        out.write(re.sub(rb"(?m)^(?=.)", b"copy%d;" % copy, data))


def gperftools(data, times, out):
    end = data.rindex(struct.pack("<3Q", 0, 1, 0))
    out.write(data[:40] + data[40:end] * times + data[end:])


def v8(data, times, out):
    profile = json.loads(data)
    out.write(json.dumps({**profile, **{key: profile[key] * times for key in ("samples", "timeDeltas")}}).encode())


BY_SUFFIX = {".data": perf_data, ".txt": repeated, ".callgrind": repeated, ".folded": collapsed, ".prof": gperftools,
             ".cpuprofile": v8}
# Formats that only profconv can write are enlarged by way of another.
MADE_FROM = {"go.pb.gz": "go.folded", "go.pcs": "go.data"}


def enlarge(name, times):
    """Returns the new file's path."""
    target = Path(f"large-{name}")
    if name in MADE_FROM:
        source = enlarge(MADE_FROM[name], times)
        subprocess.run(["profconv", "symbolize", "-q", source, "-o", target], check=True)
        source.unlink()
    else:
        with open(target, "wb") as out:
            BY_SUFFIX[target.suffix](Path(name).read_bytes(), times, out)
    return target
