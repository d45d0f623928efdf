"""An agent with one tool. Replace it with yours."""

import json
import os
from urllib.request import Request, urlopen

MODEL = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
ISSUES = "https://api.github.com/repos/acme/app/issues"
TOOLS = [{"type": "function", "function": {"name": "create_issue"}}]


def post(url, token, body):
    headers = {"Authorization": f"Bearer {os.environ[token]}", "Content-Type": "application/json"}
    with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
        return json.load(response)


messages = [{"role": "user", "content": "Report the flaky test."}]
while True:
    answer = post(MODEL, "OPENAI_API_KEY", {"model": "any", "messages": messages, "tools": TOOLS})
    message = answer["choices"][0]["message"]
    messages.append(message)
    if not message.get("tool_calls"):
        print(message["content"])
        break
    for call in message["tool_calls"]:
        issue = post(ISSUES, "GH_TOKEN", json.loads(call["function"]["arguments"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": issue["html_url"]})
