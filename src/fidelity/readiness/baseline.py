"""Compares an audit with that of an earlier revision."""

import hashlib
from collections.abc import Iterator

from msgspec.structs import replace

from fidelity.code.files import is_foreign
from fidelity.code.roles import Role, role_of
from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.model.errors import GitError, SettingsError
from fidelity.model.readiness.audit import AppAudit, Audit, Baseline, Regression, RuleStatus
from fidelity.model.readiness.policy import ReadinessPolicy
from fidelity.readiness.auditing import audit_of
from fidelity.readiness.workspace import Workspace
from fidelity.system import objects, settings


def against(revision: str, now: Audit, workspace: Workspace, policy: ReadinessPolicy) -> Audit:
    """Raises GitError."""
    try:
        commit = objects.resolve(workspace.root, revision)
    except GitError as error:
        raise GitError(error.problem, error.remedy.replace("--since", "--baseline")) from error
    earlier = _as_it_was(workspace, commit)
    then = audit_of(earlier, _policy_in(earlier) or policy)
    baseline = Baseline(
        revision=revision,
        commit=commit,
        scores={app.path: app.score for app in then.apps},
        regressions=tuple(one for app in now.apps for one in _worse(then.app(app.path), app)),
    )
    return replace(now, baseline=baseline, warnings=(*now.warnings, *_loosened(then, now)))


def _as_it_was(workspace: Workspace, commit: str) -> Workspace:
    root = workspace.root
    blobs = objects.blobs_in(root, commit)
    differing = {
        path: name
        for path, name in blobs.items()
        if role_of(path) is not Role.BINARY and not is_foreign(path)
        if not _is_blob(workspace.saved(path), name) and not (root / path).is_symlink()
    }
    sizes = objects.blob_sizes(root, set(differing.values()))
    contents = objects.read_blobs(root, [n for n in sizes if sizes[n] <= limits.FILE_BYTES])
    changes = {path: contents[name] for path, name in differing.items() if name in contents}
    added = dict.fromkeys(workspace.listing.roles.keys() - blobs.keys())
    return Workspace(root, revision=commit).with_changes(added | changes)


def _is_blob(content: bytes | None, name: str) -> bool:
    if content is None:
        return False
    algorithm = "sha1" if len(name) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest() == name


def _policy_in(workspace: Workspace) -> ReadinessPolicy | None:
    source = workspace.source(settings.FILE)
    try:
        return settings.settings_in(workspace.root, source.raw if source else b"").readiness
    except SettingsError:
        return None


def _worse(then: AppAudit | None, now: AppAudit) -> Iterator[Regression]:
    for rule in (one for one in now.rules if one.is_open):
        was = then.result(rule.id) if then else None
        reason = rule.reason
        if was and was.is_open:
            if rule.status is not RuleStatus.FAIL or len(rule.locations) <= len(was.locations):
                continue
            reason += f" (in {counted(len(rule.locations), 'place')}, up from {len(was.locations)})"
            if not was.locations:
                continue
        yield Regression(app=now.path, rule=rule.id, was=was.status if was else None, reason=reason)


def _loosened(then: Audit, now: Audit) -> Iterator[str]:
    """A change that edits the settings must not pass unremarked."""
    for app in then.apps:
        if not now.app(app.path):
            yield f"The app in {app.path} was audited at the baseline, and no longer is."
    for app in now.apps:
        earlier = then.app(app.path)
        for rule in app.rules:
            was = earlier.result(rule.id) if earlier else None
            if rule.waiver and not (was and was.waiver):
                yield f"{rule.id} has been waived since the baseline: {rule.waiver.reason}"
