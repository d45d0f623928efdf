"""Creates issues as fast as it can, and prints the number of each one that is answered. It runs in a seal."""

import http.client
import json
import os
import sys


def main(count: int) -> None:
    connection = http.client.HTTPSConnection(os.environ["FORGE_E2E_HOST"])
    headers = {"Authorization": f"token {os.environ['GH_TOKEN']}", "User-Agent": "writer"}
    for number in range(1, count + 1):
        body = json.dumps({"title": f"Issue {number}", "body": "It fails one run in ten."}).encode()
        connection.request("POST", "/api/v3/repos/acme/app/issues", body, headers)
        print(json.load(connection.getresponse())["number"], flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
