"""Real servers of the tests' own, on loopback: an S3 store and a Kubernetes API."""

import json
import os
import secrets
import ssl
import time
from contextlib import contextmanager

import httpx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from fidelity.system.process import Process
from ports import free_port
from programs import need

_START_SECONDS = 180


@contextmanager
def _serving(command, folder, is_ready):
    with Process(command, folder, {"PATH": os.environ["PATH"], "HOME": str(folder)}) as process:
        deadline = time.monotonic() + _START_SECONDS
        while not _succeeds(is_ready):
            assert process.wait(0.1) is None and time.monotonic() < deadline, process.output
        yield


def _succeeds(ask):
    try:
        return ask()
    except (httpx.TransportError, OSError):
        return False


@contextmanager
def s3_server(folder):
    """Yields the variables that reach it. Each folder in `folder` is a bucket."""
    address, key = f"127.0.0.1:{free_port()}", secrets.token_hex(16)
    rclone = need("rclone", conda=["rclone"])
    command = [rclone, "serve", "s3", folder, "--addr", address, "--auth-key", f"tester,{key}"]
    command += ["--dir-cache-time", "0s"]
    with _serving(command, folder, lambda: httpx.get(f"http://{address}", trust_env=False)):
        yield {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ACCESS_KEY_ID": "tester",
            "AWS_SECRET_ACCESS_KEY": key,
        }


def write_kubeconfig(file, server, token, authority=None):
    cluster = {"server": server} | ({"certificate-authority": str(authority)} if authority else {})
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    file.write_text(json.dumps(config))


class Cluster:
    """It has no nodes, so tests set each pod's status as a kubelet would."""

    def __init__(self, folder):
        self.url, self.token = f"https://127.0.0.1:{free_port()}", secrets.token_hex(16)
        self.authority = folder / "apiserver.crt"

    def call(self, method, path, body=None):
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        return httpx.request(
            method,
            self.url + path,
            json=body,
            headers={"authorization": f"Bearer {self.token}", "content-type": kind},
            verify=ssl.create_default_context(cafile=self.authority),
            trust_env=False,
            timeout=30,
        )

    def add_pod(self, name, app, status, namespace="default", **metadata):
        self.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        pods = f"/api/v1/namespaces/{namespace}/pods"
        pod = {
            "metadata": {"name": name, "labels": {"app": app}, **metadata},
            "spec": {"nodeName": "node", "containers": [{"name": "app", "image": "app"}]},
        }
        self.call("POST", pods, pod).raise_for_status()
        self.call("PATCH", f"{pods}/{name}/status", {"status": status}).raise_for_status()
        return f"{pods}/{name}"


@contextmanager
def kubernetes(folder):
    cluster = Cluster(folder)
    clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "tokens.csv").write_text(f"{cluster.token},tester,1,system:masters\n")
    (folder / "accounts.key").write_bytes(
        rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
    )
    etcd = f"""
        --data-dir=etcd --listen-client-urls={clients} --advertise-client-urls={clients}
        --listen-peer-urls={peers} --initial-advertise-peer-urls={peers}
        --initial-cluster=default={peers}
    """.split()
    api = f"""
        --etcd-servers={clients} --cert-dir=. --token-auth-file=tokens.csv
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
        --secure-port={httpx.URL(cluster.url).port} --service-cluster-ip-range=10.0.0.0/24
        --service-account-issuer={cluster.url} --service-account-key-file=accounts.key
        --service-account-signing-key-file=accounts.key --disable-admission-plugins=ServiceAccount
    """.split()
    with (
        _serving(
            [need("etcd", conda=["etcd"]), *etcd],
            folder,
            lambda: httpx.get(f"{clients}/health", trust_env=False).is_success,
        ),
        _serving(
            [need("kube-apiserver", conda=["kubernetes-server"]), *api],
            folder,
            lambda: cluster.call("GET", "/readyz").is_success,
        ),
    ):
        yield cluster
