import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
from bodies import BEES
from servers import environment, server_process

ROOT = Path(__file__).parents[1]
FOLDERS = ("app", "model", "templates", "weights")


def files(root):
    paths = (path for folder in FOLDERS for path in (root / folder).rglob("*"))
    return {p.relative_to(root) for p in paths if p.is_file() and "__pycache__" not in p.parts}


def test_the_wheel_serves_weights_and_page_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in (*FOLDERS, "corpus", "package"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip, offline = [sys.executable, "-m", "pip", "-q"], ["--no-index", "--no-deps"]
    subprocess.run(
        [*pip, "wheel", *offline, "--no-build-isolation", source], cwd=tmp_path, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", site, wheel], check=True)
    assert files(site / "coattend") == files(source)
    assert (site / "coattend" / "py.typed").exists()
    assert (site / "coattend" / "corpus" / "written-train.json.gz").exists()

    env = {"PYTHONPATH": str(site)}
    where = [
        sys.executable,
        "-c",
        "from coattend.model.store.catalog import WEIGHTS; print(WEIGHTS)",
    ]
    found = subprocess.check_output(where, env=environment(env), cwd=tmp_path, text=True)
    assert Path(found.strip()).is_relative_to(site.resolve())

    with (
        server_process(env=env, command=[site / "bin" / "coattend"], cwd=tmp_path) as server,
        httpx.Client(base_url=server.url, timeout=120) as client,
    ):
        assert client.post("/answer", json=BEES).json()["answer"] == "Tartu"
        assets = re.findall(r'"\.?/?(static/[^"]+)"', client.get("/").text)
        assert assets
        assert all(client.get(asset).status_code == 200 for asset in assets)
