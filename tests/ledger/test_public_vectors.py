import json
from base64 import b64decode

import pytest

from fidelity.ledger import canonical, merkle
from public_files import public_files

pytestmark = pytest.mark.peers


def test_rfc_8785():
    files = public_files("cyberphone/json-canonicalization", "testdata")
    inputs = [name for name in files if "/input/" in name]
    assert len(inputs) >= 6
    for name in inputs:
        expected = files[name.replace("/input/", "/output/")]
        assert canonical.canonical(json.loads(files[name])) == expected, name


def vectors(folder):
    for name, text in public_files("transparency-dev/merkle", f"testdata/{folder}").items():
        case = json.loads(text)
        hashes = {k: b64decode(v or "") for k, v in case.items() if k.startswith(("root", "leafH"))}
        yield name, case | hashes | {"proof": [b64decode(h or "") for h in case["proof"] or ()]}


def test_rfc_6962_inclusion():
    fields = "leafHash", "leafIdx", "treeSize", "proof", "root"
    cases = dict(vectors("inclusion"))
    holds = {name: merkle.proves_inclusion(*map(case.get, fields)) for name, case in cases.items()}
    assert holds == {name: not case["wantErr"] for name, case in cases.items()}


def test_rfc_6962_consistency():
    fields = "size1", "root1", "size2", "root2", "proof"
    cases = dict(vectors("consistency"))
    holds = {name: merkle.proves_consistency(*map(one.get, fields)) for name, one in cases.items()}
    assert holds == {name: not case["wantErr"] for name, case in cases.items()}
