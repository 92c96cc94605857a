"""Asks kubectl how many of the pods that a selector names are ready."""

from typing import NamedTuple

from fidelity.evidence.causes import plain
from fidelity.evidence.collectors.quoting import one_line
from fidelity.evidence.collectors.scene import Scene
from fidelity.model.checks import PodStatus
from fidelity.model.counting import counted
from fidelity.model.errors import CannotRunError
from fidelity.model.evidence import Observation, Outcome
from fidelity.system import process

# One marked line a pod: their JSON can run to megabytes, and warnings come in the same stream.
_MARK = "pod"
_COLUMNS = (
    f'{{"{_MARK}"}}',
    "{.metadata.name}",
    "{.metadata.deletionTimestamp}",
    "{.status.phase}",
    '{.status.conditions[?(@.type=="Ready")].status}',
    "{.status.containerStatuses[*].state.waiting.reason}",
)
_TEMPLATE = "{range .items[*]}" + r'{"\t"}'.join(_COLUMNS) + r'{"\n"}{end}'
_KEPT_PODS = 20


class _Pod(NamedTuple):
    name: str
    ready: bool
    state: str


def collect(check: PodStatus, scene: Scene) -> Observation:
    written = {"selector": check.selector, "namespace": check.namespace, "context": check.context}
    options = {name: scene.expand(value).strip() for name, value in written.items() if value}
    for name, value in options.items():
        # kubectl would take it for every pod, or for the current namespace or cluster.
        if not value:
            raise CannotRunError(f"`{name}` is blank", "Give it a value.")
    pods = sorted(_pods(options, scene, check.timeout), key=lambda pod: pod.ready)
    ready = sum(pod.ready for pod in pods)
    which = options["selector"] + (f" in {options['namespace']}" if check.namespace else "")
    which = one_line(which, scene)
    found = f"no pod matches {which}"
    if pods:
        found = f"{ready:,} ready of {counted(len(pods), 'pod')} matching {which}"
    if ready < len(pods):
        found += f" ({pods[0].name}: {pods[0].state})"
    listed = [pod._asdict() for pod in pods[:_KEPT_PODS]]
    return Observation(
        Outcome.PASSED if ready >= check.min_ready else Outcome.FAILED,
        f"{found}; expected at least {check.min_ready:,} ready",
        data=options | {"ready": ready, "matching": len(pods), "pods": listed},
    )


def _pods(options: dict[str, str], scene: Scene, seconds: float) -> list[_Pod]:
    pods: list[_Pod] = []

    def read(line: str) -> None:
        fields = line.split("\t")
        if len(fields) == len(_COLUMNS) and fields[0] == _MARK:
            _, name, deleted, phase, condition, waiting = fields
            is_ready = not deleted and phase == "Running" and condition == "True"
            state = "Terminating" if deleted else waiting.partition(" ")[0] or phase
            pods.append(_Pod(name, is_ready, one_line(state, scene)))

    # Joined by `=`, a value is never read as a flag of its own.
    flags = [f"--{name}={value}" for name, value in options.items()]
    command = ["kubectl", "get", "pods", *flags, f"--output=jsonpath={_TEMPLATE}"]
    status, output = process.run(command, scene.root, scene.environment, seconds, read)
    if status is None:
        problem = f"kubectl did not finish in {seconds:g} s"
        raise CannotRunError(problem, "Check that the cluster can be reached, or raise `timeout`.")
    if status:
        said = (plain(output).strip() or "it printed nothing").splitlines()[-1]
        remedy = "Check the selector, KUBECONFIG and the login: `kubectl get pods` must work."
        raise CannotRunError(f"kubectl could not list pods: {one_line(said, scene)}", remedy)
    return pods
