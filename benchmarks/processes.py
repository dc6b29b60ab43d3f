"""Running and timing a command in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

IMPRESSIONS = Path(sys.executable).with_name("impressions")


def python(*arguments: object, **environment: str) -> str:
    command = [sys.executable, "-m", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def cost(*command: object) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            output.seek(0)
            sys.exit(output.read())
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, peak_bytes / 1e9
