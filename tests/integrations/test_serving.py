"""The manual's service, on loopback."""

import json
import re
import socket
import threading
import time

import httpx
import pytest
import uvicorn
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

from ..tiny import ROOT


@pytest.fixture
def address(stub_models):
    code = re.search(r"(?s)```py\n(.*?)```", (ROOT / "docs" / "serving.md").read_text())[1]
    exec(code, service := {})
    server = uvicorn.Server(uvicorn.Config(service["app"], log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_it_punctuates_and_redacts(address):
    def post(route, **body):
        return httpx.post(f"http://{address}/{route}", json=body, trust_env=False)

    assert post("punctuate", text="we use grpc in oslo", words=["gRPC"]).json() == "We use gRPC in Oslo."
    assert post("redact", text="anna left oslo").json() == "[PER] left [LOC]"
    refused = post("redact", text="ich habe anna gestern nicht gesehen")
    assert refused.status_code == 422 and "German" in refused.text
    assert post("punctuate", text="a" * 100_001).status_code == 422


def test_a_path_from_a_client_is_never_opened(address, write):
    path = str(write("secret.txt", "SeCrEt"))
    for words, status in ((path, 422), ([path], 200)):
        answer = httpx.post(f"http://{address}/punctuate", json={"text": "a secret", "words": words}, trust_env=False)
        assert answer.status_code == status and "SeCrEt" not in answer.text


def test_the_socket_gives_final_and_pending_text(address):
    with connect(f"ws://{address}/live", proxy=None) as live:
        answers = []
        for chunk in ["we left os", "lo " + "and so " * 7, ""]:
            live.send(chunk)
            answers.append(json.loads(live.recv()))
        assert answers[0] == {"final": "", "pending": "We left os"}
        assert answers[1]["final"].startswith("We left Oslo") and answers[2]["pending"] == ""
        assert "".join(answer["final"] for answer in answers) == "We left Oslo" + " and so" * 7 + ". "
        live.send("a" * 10_001)
        with pytest.raises(ConnectionClosedError):
            live.recv()
