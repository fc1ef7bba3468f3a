"""The example and the real client, against a scripted server on this machine."""

import os
import threading

import pytest
from flask import Flask, request
from werkzeug.serving import make_server

from helpers import ROOT, run_python
from scripted_models import follower


@pytest.fixture
def server():
    app, requests = Flask(__name__), []

    @app.post("/v1/chat/completions")
    def complete():
        requests.append(request.json)
        text = follower(request.json["messages"][0]["content"])
        return {"choices": [{"message": {"role": "assistant", "content": text}}]}

    listening = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=listening.serve_forever).start()
    yield f"http://127.0.0.1:{listening.port}/v1", requests
    listening.shutdown()


def test_the_example_prices_a_models_moves_and_asks_only_once(server, tmp_path):
    def run():
        arguments = ROOT / "examples/language_model.py", "scripted", "--url", url, "--games", 6
        environment = os.environ | {"OPENAI_API_KEY": "unused", "NO_PROXY": "127.0.0.1"}
        return run_python(*arguments, cwd=tmp_path, env=environment).stdout

    url, requests = server
    printed = run()
    assert "Exact regret" in printed
    assert "gave a valid reply for every move" in printed
    assert {each["model"] for each in requests} == {"scripted"}
    requests.clear()
    assert (run(), requests) == (printed, [])
