"""A worker in plain Python, with no package to install. It counts the words of each task labelled `count`.

    muster agent add py --role worker
    muster propose "Count the words" --label count --input '{"text": "one two three"}'
    MUSTER_URL=http://127.0.0.1:8787 MUSTER_TOKEN=... python3 agent.py [--once]
"""

import json
import os
import sys
import time
import uuid
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen


class Refused(Exception):
    """The board said no. Its problem document has a stable `code`, and a `hint`."""

    def __init__(self, problem):
        super().__init__(f"{problem['detail']} {problem['hint']}")
        self.code = problem["code"]


def call(path, body=None):
    """Sends one request until it is answered. The key makes a resend write only once."""
    headers = {
        "Authorization": f"Bearer {os.environ['MUSTER_TOKEN']}",
        "Content-Type": "application/json",
        "Idempotency-Key": str(uuid.uuid4()),
        "User-Agent": "word-counter",
    }
    data = None if body is None else json.dumps(body).encode()
    while True:
        try:
            with urlopen(Request(os.environ["MUSTER_URL"] + path, data, headers), timeout=70) as reply:
                return json.load(reply)
        except HTTPError as error:
            if error.code != 429 and error.code < 500:
                raise Refused(json.load(error)) from None
            time.sleep(int(error.headers.get("Retry-After", 2)))
        except (OSError, HTTPException) as error:
            print(f"The board did not answer: {error}", file=sys.stderr)
            time.sleep(2)


def work(brief):
    allocation = f"/v1/allocations/{brief['allocationId']}"
    if brief["rereadRequired"]:
        brief = call(f"{allocation}/reread", {})["brief"]
    text = brief["input"].get("text") if isinstance(brief["input"], dict) else None
    if not isinstance(text, str):
        return call(f"{allocation}/escalate", {"question": "The input has no text. What should I count?"})
    output = {"words": len(text.split())}
    reply = call(f"{allocation}/submit", {"output": output})
    if reply["task"]["status"] == "active":  # A check failed at once, and counting again would not help.
        call(f"{allocation}/reread", {})
        call(f"{allocation}/escalate", {"note": json.dumps(reply["checks"])})


while True:
    # What it held before a crash comes first.
    held = call("/v1/resume")["allocations"]
    once = "--once" in sys.argv
    job = held[0] if held else call("/v1/claims", {"labels": ["count"], "waitSeconds": None if once else 50, "wakeOnMail": False})
    try:
        if job["allocation"]:
            work(job["brief"])
        elif once:
            break
    except Refused as refusal:
        # The task was taken away or amended meanwhile. The next round finds out which.
        if refusal.code not in ("allocation_ended", "reread_required"):
            raise
