"""Requests per second, from `wrk`."""

import json
import re
import subprocess
from pathlib import Path

from servers import Server

CONNECTIONS = 16

SCRIPT = """
local requests, sent = {}, 0
function init(tokens)
  for index, token in ipairs(tokens) do
    local headers = { Authorization = "token " .. token, ["User-Agent"] = "bench", ["Content-Type"] = "application/json" }
    requests[index] = wrk.format(os.getenv("METHOD"), nil, headers, os.getenv("BODY"))
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
"""


def hammer(server: Server, folder: Path, seconds: int, path: str, body: object = None) -> tuple[int, float]:
    """Sends GETs, or POSTs of `body`. Gives how many were answered, and their rate."""
    (folder / "wrk.lua").write_text(SCRIPT)
    url = f"{'https' if server.is_tls else 'http'}://127.0.0.1:{server.port}{server.prefix}{path}"
    variables = ["METHOD=GET"] if body is None else ["METHOD=POST", f"BODY={json.dumps(body)}"]
    wrk = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", "wrk.lua", url, "--", *server.tokens]
    server.hang_up()
    report = subprocess.run(["env", *variables, *wrk], cwd=folder, check=True, capture_output=True, text=True).stdout
    found = re.search(r"(\d+) requests in.*Requests/sec:\s+(\S+)", report, re.DOTALL)
    if not found or "Non-2xx" in report:
        raise RuntimeError(f"some requests failed:\n{report}")
    return int(found[1]), float(found[2])
