"""What the command tests share: running profconv and its peers."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PROFCONV_BIN", ROOT / "build/bin"))
PROFCONV = BIN / "profconv"
CORPUS = ROOT / "corpus"
PROGRAMS = ROOT / "tests/programs"
# Public profiles that are not part of the project. Tests that use them skip without them.
SHARED = Path(os.environ.get("PROFCONV_SHARED", ROOT.parent / "shared"))
# For recordings in which even a short function must get samples.
OFTEN = ("-e", "cpu-clock", "-F", "7919")
SANITIZED = "PROFCONV_SANITIZED" in os.environ


def run(*command, stdin=b"", status=0, timeout=120, env=None, **more):
    """Runs a program, with ours first on the PATH, and checks its exit status (unless that is None)."""
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8", **(env or {})}
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([str(word) for word in command], input=data, capture_output=True, timeout=timeout,
                          env=environment, **more)
    assert status is None or done.returncode == status, f"{command}: {done.stderr.decode(errors='replace')}"
    return done


def profconv(*arguments, **more):
    return run(PROFCONV, *arguments, **more)


def text(*arguments, **more):
    """What profconv prints."""
    return profconv(*arguments, **more).stdout.decode()


def shell(script, **more):
    return run("bash", "-o", "pipefail", "-ec", script, **more)


def parse_collapsed(output):
    """{stack: count} of collapsed stacks with whole counts."""
    return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in output.splitlines())}


def stacks(*arguments, **more):
    """{stack: count} from `profconv to-collapsed ARGUMENTS`."""
    return parse_collapsed(text("to-collapsed", *arguments, **more))


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def require_no_sanitizer(reason):
    if SANITIZED:
        pytest.skip(reason)


def require_shared():
    if not (SHARED / "corpus").is_dir():
        pytest.skip("the public corpus is not beside this checkout")


def record(output, *arguments, **more):
    """`perf record ARGUMENTS`, without touching ~/.debug. Skips the test where the kernel forbids it."""
    require("perf")
    events = () if "-e" in arguments else ("-e", "cpu-clock", "-F", "999")
    done = run("perf", "record", "-q", "-N", "--no-bpf-event", *events, "-o", output, *arguments, status=None, **more)
    if done.returncode != 0 and not (Path(output).is_file() and Path(output).stat().st_size):
        pytest.skip(f"perf record is not possible here: {done.stderr.decode(errors='replace')[:200]}")
    return output
