"""Builds perf.data files whose answer is known, with features that this machine's perf cannot record."""
import struct
import subprocess

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES, REGISTERS, STACK = (
    1 << bit for bit in range(14))
IDENTIFIER = 1 << 16
USUAL = IP | TID | TIME | CALLCHAIN | PERIOD
IN_KERNEL, IN_USER = 1, 2
KERNEL, USER, DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
ROUND = 68


def padded(text, multiple=8):
    data = text.encode() + b"\0"
    return data + b"\0" * (-len(data) % multiple)


class Recording:
    """One event, and the records that are added in file order."""

    def __init__(self, fields=USUAL, order="<", attribute_size=128, name="cycles", architecture="x86_64",
                 kind=(0, 0), read_format=0, branch_type=0, register_mask=0, stack_size=0, flag_bits=()):
        self.fields, self.order, self.records = fields, order, []
        flags = sum(1 << (bit if order == "<" else 63 - bit) for bit in (18, *flag_bits))
        attribute = self.pack("IIQQQQQ24xQQI", kind[0], attribute_size, kind[1], 1000, fields, read_format, flags,
                              branch_type, register_mask, stack_size)
        self.attribute = attribute.ljust(attribute_size, b"\0")[:attribute_size]
        self.features = {
            3: self.string("host"),
            6: self.string(architecture),
            12: self.pack("II", 1, attribute_size) + self.attribute + self.pack("I", 0) + self.string(name),
        }

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def framed(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, len(body) + 8) + body

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.framed(kind, body, misc))

    def add_timed(self, kind, body, pid, time, misc=0, tid=None):
        self.add(kind, body + self.pack("iiQ", pid, tid or pid, time), misc)

    def comm(self, pid, name, time=0, is_exec=False):
        self.add_timed(3, self.pack("ii", pid, pid) + padded(name), pid, time, 1 << 13 if is_exec else 0)

    def fork(self, pid, parent, time, tid=None):
        self.add_timed(7, self.pack("iiiiQ", pid, parent, tid or pid, parent, time), parent, time)

    def mmap(self, pid, start, size, path, offset=0, time=0, mode=IN_USER):
        self.add_timed(1, self.pack("iiQQQ", pid, pid, start, size, offset) + padded(str(path)), pid, time, mode)

    def sample(self, pid, time, chain, period=1, mode=IN_USER, tid=None, before_chain=b"", after_chain=b""):
        """`chain` is innermost first, with or without context markers."""
        address = next(word for word in chain if word < DEFERRED)
        body = self.pack("QiiQQ", address, pid, tid or pid, time, period) + before_chain
        if self.fields & CALLCHAIN:
            body += self.words([len(chain), *chain])
        self.add(9, body + after_chain, mode)

    def compress(self, kind, piece):
        """Moves all records into compressed ones of `piece` bytes each, so that inner records span them."""
        packed = subprocess.run(["zstd", "-c"], input=b"".join(self.records), capture_output=True, check=True).stdout
        self.records = []
        for start in range(0, len(packed), piece):
            part = packed[start:start + piece]
            self.add(kind, part if kind == 81 else self.pack("Q", len(part)) + part + b"\xff" * (-len(part) % 8))

    def magic(self):
        return b"PERFILE2" if self.order == "<" else b"2ELIFREP"

    def as_file(self, is_finished=True):
        data = b"".join(self.records)
        entry = self.attribute + self.pack("QQ", 0, 0)
        start = 104 + len(entry)
        bits = sum(1 << bit for bit in self.features)
        header = self.magic() + self.words([104, len(entry), 104, len(entry), start, len(data) * is_finished, 0, 0,
                                            bits, 0, 0, 0])
        table, sections = b"", b""
        for _, section in sorted(self.features.items()):
            table += self.words([start + len(data) + 16 * len(self.features) + len(sections), len(section)])
            sections += section
        return header + entry + data + (table + sections if is_finished else b"")

    def as_pipe(self):
        features = [self.framed(80, self.pack("Q", bit) + section) for bit, section in self.features.items()]
        return b"".join([self.magic(), self.pack("Q", 16), self.framed(64, self.attribute), *features, *self.records])


def split_records(data):
    """The records of a little-endian recording in pipe mode."""
    at = 16
    while at < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        yield kind, data[at:at + size]
        at += size
