"""Prints the seconds that Postgres takes to start beside one `podman run`. It runs as a step of a leg."""

import subprocess
import sys
import time


def main(postgres: str, data: str, image: str) -> None:
    # Postgres refuses to run as root.
    as_nobody = ["unshare", "--map-user=65534", "--map-group=65534"]
    initdb = [postgres.removesuffix("postgres") + "initdb", "--no-sync", "--wal-segsize=1", "-U", "postgres", data]
    subprocess.run([*as_nobody, *initdb], check=True, capture_output=True)
    serve = [*as_nobody, postgres, "-D", data, "-k", data, "-c", "fsync=off", "-c", "shared_buffers=16MB"]
    started = time.perf_counter()
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        subprocess.run(["podman", "run", "--rm", image, "--version"], check=True, capture_output=True)
        if not any("ready to accept connections" in line for line in server.stderr or []):
            sys.exit("postgres did not start")
        print(time.perf_counter() - started)
        server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
