import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import typer
from bodies import BEES, QUICK_MODEL, filler, metric
from servers import COATTEND, environment, server_process, wait_until

from coattend.app.cli import app
from coattend.app.scheduling.models import ServedModels
from coattend.app.settings import Settings
from coattend.model import CoattendError, ModelError
from coattend.model.store.catalog import WEIGHTS


def test_help_imports_neither_torch_nor_the_web_stack():
    line = [sys.executable, "-X", "importtime", *COATTEND[1:], "--help"]
    run = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {entry.rpartition("|")[2].strip() for entry in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "fastapi", "uvicorn", "pydantic", "numpy"}
    assert all(command in run.stdout for command in ("serve", "ask", "train", "evaluate"))


def test_every_setting_is_a_flag_whose_help_shows_its_default():
    flags = {flag.name: flag for flag in typer.main.get_command(app).commands["serve"].params}
    assert flags.keys() == vars(Settings()).keys()
    shown = [flags[name].show_default for name in ("port", "max_body_bytes", "api_key", "model")]
    assert shown == ["8000", "8000000", False, False]


def test_variables_are_parsed_and_a_flag_wins(monkeypatch):
    variables = {"EXACT": "true", "ALLOWED_HOST": "a.example, b.example,", "PORT": "81"}
    for name, value in variables.items():
        monkeypatch.setenv(f"COATTEND_{name}", value)
    settings = Settings.read(port=82, exact=None, api_key="quillwort")
    hosts = ("a.example", "b.example")
    assert settings == Settings(port=82, exact=True, allowed_host=hosts, api_key="quillwort")
    assert "quillwort" not in repr(settings)


def test_serving_the_default_model_on_a_cpu_does_not_import_torch():
    command = (sys.executable, "-X", "importtime", *COATTEND[1:])
    with server_process("--device", "cpu", command=command) as server:
        assert httpx.post(f"{server.url}/answer", json=BEES).json()["answer"] == "Tartu"
        imported = {entry.rpartition("|")[2].strip() for entry in server.log.splitlines()}
    assert imported & {"onnxruntime", "torch"} == {"onnxruntime"}


def test_the_exact_flag_serves_in_float32():
    with server_process("--device", "cpu", "--model", QUICK_MODEL, "--exact") as server:
        assert httpx.post(f"{server.url}/answer", json=BEES).json()["answer"] == "Tartu"
        assert f"Loaded {QUICK_MODEL} on cpu in float32" in server.log


def test_it_listens_on_loopback_unless_told_otherwise(server):
    assert httpx.URL(server).host == "127.0.0.1"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEY", ""),
        ("HOST", ""),
        ("DEVICE", "tpu"),
        ("PORT", "eighty"),
        ("THREADS", "0"),
        ("DEADLINE_SECONDS", "inf"),
        ("MAX_QUESTION_TOKENS", "129"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"COATTEND_{name}", value)
    with pytest.raises(CoattendError, match=f"or COATTEND_{name} is invalid"):
        Settings.read()


def test_two_models_cannot_share_a_name():
    settings = Settings(model=[QUICK_MODEL, str(WEIGHTS / QUICK_MODEL)], threads=1)
    with pytest.raises(ModelError, match=f"Two models are named {QUICK_MODEL}"):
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
    shutil.copytree(WEIGHTS / QUICK_MODEL, tmp_path / "copy")
    damaged = tmp_path / "copy" / "network-1.safetensors"
    damaged.write_bytes(damaged.read_bytes()[:1000])
    assert f"{damaged} is damaged" in failed_start("--model", damaged.parent)


def test_sigterm_finishes_what_was_accepted_and_takes_no_more():
    body = BEES | {"question": "Who wrote Hamlet?", "context": filler(40_000)}
    with (
        server_process("--device=cpu", f"--model={QUICK_MODEL}") as server,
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
