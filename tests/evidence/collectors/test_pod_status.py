import os

import pytest

from daemons import kubernetes, write_kubeconfig
from observations import Collector
from programs import need

READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
CRASHING = {
    "phase": "Running",
    "conditions": [
        {"type": "PodScheduled", "status": "True"},
        {"type": "Ready", "status": "False"},
    ],
    "containerStatuses": [{"name": "app", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}],
}


@pytest.fixture
def kubeconfig(tmp_path, closed_port):
    write_kubeconfig(file := tmp_path / "kubeconfig", f"https://127.0.0.1:{closed_port}", "none")
    return file


@pytest.fixture
def pods(scene, kubeconfig, tmp_path):
    folder = need("kubectl", conda=["kubernetes-client"]).parent
    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    scene.environment = {"PATH": path, "KUBECONFIG": str(kubeconfig), "HOME": str(tmp_path)}
    return Collector("pod_status", scene, selector="app=api")


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with kubernetes(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_pod("api-1", "api", READY)
        cluster.add_pod("api-2", "api", CRASHING)
        cluster.add_pod("worker", "worker", READY, namespace="jobs")
        yield cluster


@pytest.fixture
def cluster(running_cluster, kubeconfig):
    write_kubeconfig(
        kubeconfig, running_cluster.url, running_cluster.token, running_cluster.authority
    )
    return running_cluster


def test_without_kubectl_it_is_not_run(pods, tmp_path):
    pods.scene.environment["PATH"] = str(tmp_path)
    pods.cannot_run("`kubectl` could not be started")


def test_without_a_cluster_it_is_not_run(pods, kubeconfig, silent_port):
    pods.cannot_run("could not list pods.*refused")
    pods.cannot_run("context.*absent", context="absent")
    write_kubeconfig(kubeconfig, f"https://127.0.0.1:{silent_port}", "none")
    pods.cannot_run("did not finish in 0.5 s", timeout=0.5)


def test_a_blank_selector_does_not_stand_for_every_pod(pods):
    pods.cannot_run("`selector` is blank", selector=" ")


@pytest.mark.peers
def test_only_ready_pods_count(pods, cluster):
    assert pods.passes(context="test").data["matching"] == 2
    assert pods.fails(min_ready=2).summary == (
        "1 ready of 2 pods matching app=api (api-2: CrashLoopBackOff); expected at least 2 ready"
    )


@pytest.mark.peers
def test_pods_are_looked_for_in_one_namespace(pods, cluster):
    assert pods.fails(selector="app=worker").summary.startswith("no pod matches app=worker")
    pods.passes(selector="app in (worker, cron)", namespace="jobs")


@pytest.mark.peers
def test_a_pod_that_is_being_deleted_or_has_not_started_is_not_ready(pods, cluster):
    cluster.call("DELETE", cluster.add_pod("old", "web", READY)).raise_for_status()
    cluster.add_pod("new", "web", {"phase": "Pending"})
    listed = pods.fails(selector="app=web").data["pods"]
    assert [pod["state"] for pod in listed] == ["Pending", "Terminating"]


@pytest.mark.peers
def test_pods_whose_json_would_flood_the_output_are_counted(pods, cluster):
    for number in range(8):
        cluster.add_pod(f"big-{number}", "big", READY, annotations={"notes": "a" * 200_000})
    pods.passes(selector="app=big", min_ready=8)


@pytest.mark.peers
def test_text_is_never_read_as_a_flag(pods, cluster):
    pods.cannot_run("could not list pods", selector="--all-namespaces")
    pods.cannot_run("context.*--help", context="--help")
    pods.fails(selector="app=worker", namespace="--all-namespaces")


@pytest.mark.peers
def test_a_refused_login_is_not_run(pods, cluster, kubeconfig):
    write_kubeconfig(kubeconfig, cluster.url, "wrong", cluster.authority)
    pods.cannot_run("must be logged in")
