"""Looks for flakes, and for what a killed run leaves behind. `scripts/steadiness` runs this."""

import argparse
import ctypes
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

LEGS = ["github", "review", "faults", "linear", "webhooks"]
WRITER = Path(__file__).parent.resolve() / "writer.py"
PR_SET_CHILD_SUBREAPER = 36


class Rig:
    """A folder with a cache and a temporary folder of its own."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        (folder / "tmp").mkdir()
        self.variables = os.environ | {"FORGE_E2E_CACHE": str(folder / "cache"), "TMPDIR": str(folder / "tmp")}

    def start(self, *arguments: str, log: str = "log") -> subprocess.Popen[bytes]:
        with (self.folder / log).open("w") as output:
            command = [str(self.binary), *arguments]
            return subprocess.Popen(command, cwd=self.folder, env=self.variables, stdout=output, stderr=output)

    def finish(self, *arguments: str, log: str = "log") -> None:
        if self.start(*arguments, log=log).wait() != 0:
            fail(f"`forge-e2e {' '.join(arguments)}` failed:\n{(self.folder / log).read_text()}")

    def digest(self, leg: str, out: str) -> str:
        self.finish("run", f"@{leg}", "--out", out, log=f"{out}.log")
        return str(json.loads((self.folder / out / leg / "result.json").read_text())["ledger_digest"])


def fail(problem: str) -> NoReturn:
    sys.exit(f"steadiness: {problem}")


def crowd(rig: Rig, runs: int) -> dict[str, str]:
    """Gives each leg's one digest."""
    legs, digests = [LEGS[number % len(LEGS)] for number in range(runs)], defaultdict(set)
    started = time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        for leg, digest in zip(legs, pool.map(rig.digest, legs, [f"run-{n}" for n in range(runs)]), strict=True):
            digests[leg].add(digest)
    if any(len(found) != 1 for found in digests.values()):
        fail(f"a leg gave several digests: {dict(digests)}")
    print(f"{runs} runs, 8 at a time from a cold cache: green, one digest each ({time.monotonic() - started:.0f} s)")
    return {leg: found.pop() for leg, found in digests.items()}


def descendants(parent: int | str) -> list[int]:
    found = []
    with suppress(OSError):
        for listing in Path(f"/proc/{parent}/task").glob("*/children"):
            for child in listing.read_text().split():
                found += [int(child), *descendants(child)]
    return found


def describe(processes: list[int]) -> str:
    lines = ""
    for process in processes:
        with suppress(OSError):
            command = Path(f"/proc/{process}/cmdline").read_text(errors="replace").replace("\0", " ")
            lines += f"\n  {process} {command[:120]}"
    return lines


def reap_all() -> None:
    """Orphans come to this process, so once it has no child, nothing of a run is left."""
    signal.signal(
        signal.SIGALRM, lambda *_: fail(f"these processes outlived their run:{describe(descendants('self'))}")
    )
    signal.alarm(30)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    signal.alarm(0)


def kill_after(seconds: float, run: subprocess.Popen[bytes], chance: random.Random) -> bool:
    """Kills the run itself, or as often one of its processes. Gives whether it was still going."""
    with suppress(subprocess.TimeoutExpired):
        run.wait(seconds)
        return False
    victim = chance.choice([run.pid, chance.choice(descendants(run.pid) or [run.pid])])
    name = describe([victim])
    with suppress(ProcessLookupError):
        os.kill(victim, signal.SIGKILL)
    try:
        # This is well under a leg's deadline, so a run that waits for the dead is caught.
        run.wait(40)
    except subprocess.TimeoutExpired:
        waiting = describe(descendants(run.pid))
        run.kill()
        fail(f"a run went on waiting after this was killed:{name}\nIts processes were:{waiting}")
    return True


def check_ledger(rig: Rig, path: str) -> int:
    """Gives how many requests the log shows as answered."""
    ledger = rig.folder / path
    lines = ledger.read_bytes().split(b"\n")[:-1] if ledger.exists() else []
    entries = [json.loads(line) for line in lines]
    if [entry["seq"] for entry in entries] != list(range(1, len(entries) + 1)):
        fail("the ledger has a gap")
    answered = {int(line) for line in (rig.folder / "log").read_text().splitlines() if line.isdigit()}
    if lost := answered - {entry["response"].get("number") for entry in entries if entry["status"] == 201}:
        fail(f"the ledger lacks the answered creation of issue {min(lost)}")
    return len(answered)


def kills(rig: Rig, count: int, digests: dict[str, str], chance: random.Random) -> None:
    mounts, lengths, answered, killed = Path("/proc/self/mounts").read_text(), {}, 0, 0
    rig.finish("clean")
    for cache in ["cold", "warm"]:
        started = time.monotonic()
        rig.digest("github", "next")
        lengths[cache] = time.monotonic() - started
    while killed < count:
        kind, leg = ["cold", "warm", "cold", "writer"][killed % 4], chance.choice(sorted(digests))
        if kind == "cold":
            rig.finish("clean")
        if kind == "writer":
            run, ledger = rig.start("exec", "--", sys.executable, "-c", WRITER.read_text(), str(10**9)), "ledger.jsonl"
        else:
            run, ledger = rig.start("run", f"@{leg}"), f"{leg}/ledger.jsonl"
        killed += kill_after(chance.uniform(0, lengths.get(kind, 2)), run, chance)
        reap_all()
        if Path("/proc/self/mounts").read_text() != mounts or any((rig.folder / "tmp").iterdir()):
            fail("a killed run left a mount or a temporary file")
        answered += check_ledger(rig, f"forge-e2e.out/{ledger}")
        if rig.digest(leg, "next") != digests[leg]:
            fail(f"@{leg} gave another digest after a kill")
    print(f"{count} kills, half from a cold cache: nothing left, the next run green, {answered:,} answers recorded")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"seed {options.seed}", flush=True)
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        fail("cannot adopt orphans")
    with tempfile.TemporaryDirectory(prefix="forge-e2e-steadiness-") as folder:
        rig = Rig(options.binary.resolve(), Path(folder))
        kills(rig, options.kills, crowd(rig, options.runs), random.Random(options.seed))


if __name__ == "__main__":
    main()
