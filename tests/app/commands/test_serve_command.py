import inspect
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import httpx
import pytest
from bodies import BEES, filler, metric
from servers import COATTEND, environment, server_process, wait_until

from coattend.app.commands.serve import serve
from coattend.app.scheduling.models import ServedModels
from coattend.app.settings import Settings
from coattend.model import CoattendError, ModelError
from coattend.model.store.catalog import DEFAULT_MODEL, WEIGHTS


def test_help_imports_neither_torch_nor_the_web_stack():
    line = [sys.executable, "-X", "importtime", *COATTEND[1:], "--help"]
    run = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {entry.rpartition("|")[2].strip() for entry in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "fastapi", "uvicorn", "pydantic", "numpy"}
    assert all(command in run.stdout for command in ("serve", "ask", "train", "evaluate"))


def test_every_setting_is_a_flag_whose_help_shows_its_default():
    shown = {
        name: get_args(parameter.annotation)[1].show_default
        for name, parameter in inspect.signature(serve).parameters.items()
    }
    fields = Settings.model_fields
    assert shown == {name: bool(f.default) and str(f.default) for name, f in fields.items()}


def test_it_listens_on_loopback_unless_told_otherwise(server):
    assert httpx.URL(server).host == "127.0.0.1"


@pytest.mark.parametrize(
    ("name", "value"), [("API_KEY", ""), ("HOST", ""), ("DEVICE", "tpu"), ("PORT", "eighty")]
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"COATTEND_{name}", value)
    with pytest.raises(CoattendError, match=f"or COATTEND_{name} is invalid"):
        Settings.read()


def test_two_models_cannot_share_a_name():
    settings = Settings(model=[DEFAULT_MODEL, str(WEIGHTS / DEFAULT_MODEL)], threads=1)
    with pytest.raises(ModelError, match=f"Two models are named {DEFAULT_MODEL}"):
        ServedModels(settings)


def failed_start(*args, env=None):
    line = [*COATTEND, "serve", "--port", "0", *args]
    run = subprocess.run(line, env=environment(env), capture_output=True, text=True, timeout=120)
    assert run.returncode == 1
    (message,) = run.stderr.splitlines()
    return message


def test_cuda_without_a_gpu_stops_the_start():
    assert "no CUDA GPU" in failed_start("--device", "cuda", env={"CUDA_VISIBLE_DEVICES": ""})


def test_a_missing_model_stops_the_start(tmp_path):
    assert f"{tmp_path / 'absent'} is neither" in failed_start("--model", tmp_path / "absent")


def test_a_damaged_model_stops_the_start(tmp_path):
    shutil.copytree(WEIGHTS, tmp_path / "weights")
    damaged = tmp_path / "weights" / DEFAULT_MODEL / "network-1.safetensors"
    damaged.write_bytes(damaged.read_bytes()[:1000])
    assert f"{damaged} is damaged" in failed_start("--model", damaged.parent)


def test_sigterm_finishes_what_was_accepted_and_takes_no_more():
    body = BEES | {"question": "Who wrote Hamlet?", "context": filler(40_000)}
    with (
        server_process("--device", "cpu", "--queue-seconds", 1000) as server,
        httpx.Client(base_url=server.url, timeout=120) as client,
        ThreadPoolExecutor() as pool,
    ):
        replies = [pool.submit(client.post, "/answer", json=body) for _ in range(2)]
        wait_until(lambda: metric(client, "coattend_queue_requests") == 2)
        server.process.send_signal(signal.SIGTERM)
        assert [reply.result().status_code for reply in replies] == [200, 200]
        assert server.process.wait(60) == 0
        assert server.log.index("Shutting down") < server.log.rindex("/answer 200")
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((client.base_url.host, client.base_url.port))
