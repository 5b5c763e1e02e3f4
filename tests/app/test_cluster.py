"""No cluster is started: benchmarks/replicas.py does that."""

import pickle

import pytest
from bodies import BEES, QUICK_MODEL
from paused import serving

from coattend.app.cluster import Replica, build, plan
from coattend.app.web.errors import Refusal
from coattend.model import CoattendError


@pytest.mark.parametrize(
    ("device", "arguments", "gpus", "used"),
    [
        ("auto", {}, 0, "cpu"),
        ("auto", {"gpus": "0"}, 0, "cpu"),
        ("auto", {"gpus": "0.5"}, 0.5, "auto"),
        ("cuda", {}, 1, "cuda"),
    ],
)
def test_a_replica_uses_only_what_it_reserves(monkeypatch, device, arguments, gpus, used):
    monkeypatch.setenv("COATTEND_DEVICE", device)
    settings, options = plan(arguments)
    assert (settings.device, settings.threads) == (used, 1)
    assert options["ray_actor_options"] == {"num_cpus": 1, "num_gpus": gpus}


@pytest.mark.parametrize(
    ("arguments", "message"), [({"port": "80"}, "COATTEND_\\* var"), ({"gpus": "0"}, "contradicts")]
)
def test_mistaken_arguments_are_named(monkeypatch, arguments, message):
    monkeypatch.setenv("COATTEND_DEVICE", "cuda")
    with pytest.raises(CoattendError, match=message):
        plan(arguments)


def test_a_replica_answers_with_the_callers_settings_and_reports_its_health(monkeypatch):
    monkeypatch.setenv("COATTEND_MODEL", QUICK_MODEL)
    sent = pickle.dumps(plan({})[0])
    monkeypatch.delenv("COATTEND_MODEL")
    replica = Replica(pickle.loads(sent))
    with serving(replica.__serve_build_asgi_app__()) as client:
        found = client.post("/answer", json=BEES).json()
        assert (found["answer"], found["model"]) == ("Tartu", QUICK_MODEL)
        replica.check_health()
    with pytest.raises(Refusal):
        replica.check_health()


@pytest.mark.filterwarnings("ignore")  # Ray's own
def test_build_gives_ray_the_plan(monkeypatch):
    pytest.importorskip("ray.serve", reason="needs the ray extra")
    monkeypatch.setenv("COATTEND_THREADS", "2")
    deployment = build({"replicas": "3"})._bound_deployment
    assert (deployment.name, deployment.num_replicas) == ("coattend", 3)
    assert deployment.ray_actor_options == {"num_cpus": 2, "num_gpus": 0}
    (settings,) = deployment.init_args
    assert (settings.device, settings.threads) == ("cpu", 2)
