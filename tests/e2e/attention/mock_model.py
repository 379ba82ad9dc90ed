"""A scripted model for coding agents: Anthropic's Messages API and OpenAI's Responses API.

It runs inside a sandbox, on the loopback port given as its argument. A word in the user's last
message picks the reply: see `script_for`.
"""

import itertools
import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMAND = "touch built.txt"
QUESTION = "Which database should I use?"
NOTES = os.path.abspath("NOTES.md")
PATCH = "*** Begin Patch\n*** Add File: NOTES.md\n+noted\n*** End Patch"
serial = itertools.count()


def tool_calls(word):
    """Each agent's way to do what `word` asks for, by the name of its tool."""
    options = [{"label": name, "description": "A database"} for name in ("Postgres", "SQLite")]
    asking = {"question": QUESTION, "header": "Database", "multiSelect": False, "options": options}
    shell = {"command": COMMAND, "description": "Make a file"}
    escalated = {"sandbox_permissions": "require_escalated", "justification": "Make a file"}
    return {
        "SHELL": {"Bash": shell, "bash": shell, "exec_command": {"cmd": COMMAND, **escalated}},
        "EDIT": {
            "Write": {"file_path": NOTES, "content": "noted\n"},
            "write": {"filePath": NOTES, "content": "noted\n"},
            "exec_command": {"cmd": f"apply_patch <<'END'\n{PATCH}\nEND"},
        },
        "ASK": dict.fromkeys(("AskUserQuestion", "question"), {"questions": [asking]}),
    }.get(word, {})


def script_for(text, tools):
    """The pieces of the reply's text, the seconds between them, and a tool call or None."""
    word = next((word for word in text.split() if word.isupper() and len(word) > 2), "")
    call = next((call for call in tool_calls(word).items() if call[0] in tools), None)
    if call:
        return "I will do that now.".split(), 0.3, call
    if word == "PROSE":
        quoted = ["The installer prints this:\n\n", "Do you want to proceed? [y/N]\n\n"]
        return [*quoted, *"and then it waits, but I go on. That is all.".split()], 0.7, None
    return "The work is done.".split(), 0.5, None


class Handler(BaseHTTPRequestHandler):
    def event(self, kind, **fields):
        data = json.dumps({"type": kind, **fields})
        self.wfile.write(f"event: {kind}\ndata: {data}\n\n".encode())

    def begin(self, content_type):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tools = [tool.get("name") for tool in request.get("tools", [])]
        route = self.path.split("?")[0].rsplit("/", 1)[-1]
        if request.get("stream"):
            self.begin("text/event-stream")
            {"messages": self.stream_message, "responses": self.stream_response}[route](
                request, tools
            )
        else:
            self.begin("application/json")
            self.wfile.write(json.dumps({**self.message(request), "input_tokens": 1}).encode())

    def message(self, request):
        return {
            "id": f"msg_{next(serial)}", "type": "message", "role": "assistant", "content": [],
            "model": request.get("model"), "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def stream_message(self, request, tools):
        content = [item for item in request["messages"] if item["role"] == "user"][-1]["content"]
        texts = [content] if isinstance(content, str) else [p.get("text", "") for p in content]
        typed = [text for text in texts if not text.startswith("<")]
        pieces, pause, call = script_for(typed[-1] if typed and tools else "", tools)
        self.event("message_start", message=self.message(request))
        self.event("content_block_start", index=0, content_block={"type": "text", "text": ""})
        for piece in pieces:
            delta = {"type": "text_delta", "text": piece.rstrip(" ") + " " * (piece[-1] != "\n")}
            self.event("content_block_delta", index=0, delta=delta)
            time.sleep(pause)
        self.event("content_block_stop", index=0)
        if call:
            block = {"type": "tool_use", "id": f"toolu_{next(serial)}", "name": call[0]}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
            self.event("content_block_start", index=1, content_block={**block, "input": {}})
            self.event("content_block_delta", index=1, delta=delta)
            self.event("content_block_stop", index=1)
        reason = "tool_use" if call else "end_turn"
        self.event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 1})
        self.event("message_stop")

    def stream_response(self, request, tools):
        last = request["input"][-1]
        parts = last["content"] if last.get("role") == "user" else []
        pieces, pause, call = script_for(" ".join(part["text"] for part in parts), tools)
        pieces = [piece + " " * (piece[-1] != "\n") for piece in pieces]
        name = f"id{next(serial)}"
        item = {"type": "message", "role": "assistant", "id": name, "content": []}
        self.event("response.created", response={"id": name})
        self.event("response.output_item.added", item=item, output_index=0)
        for piece in pieces:
            self.event("response.output_text.delta", delta=piece, item_id=name)
            time.sleep(pause)
        item["content"] = [{"type": "output_text", "text": "".join(pieces)}]
        self.event("response.output_item.done", item=item)
        if call:
            item = {"type": "function_call", "call_id": name, "name": call[0]}
            self.event("response.output_item.done", item={**item, "arguments": json.dumps(call[1])})
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        self.event("response.completed", response={"id": name, "usage": usage})


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
        print("listening", flush=True)
        server.serve_forever()
