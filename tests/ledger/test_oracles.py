"""Other people's implementations accept what the ledger writes."""

import json

import msgspec
import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from hypothesis import given
from hypothesis import strategies as st
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey
from tlog_scales import signing, tlog, writer

from fidelity.ledger import bundle, canonical, history, keyring, merkle
from fidelity.ledger.records import Record
from ledgers import deliverable, scorecard

SAFE_INTEGERS = st.integers(-(2**53) + 1, 2**53 - 1)
JSON = st.recursive(
    st.none() | st.booleans() | SAFE_INTEGERS | st.floats(-1e30, 1e30) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(JSON)
def test_the_quick_encoder_gives_the_bytes_of_rfc8785(value):
    assert canonical.canonical(value) == rfc8785.dumps(value)


@given(st.text())
def test_a_record_is_rfc8785_whatever_its_text(text):
    text += "".join(map(chr, range(128))) + "\u2028\uffff\U0001f600"
    record = deliverable(scorecard(), description=text, details=(text,))
    body = canonical.encode(canonical.as_stored(record))
    assert body == rfc8785.dumps(json.loads(body))


def types_within(kind):
    yield kind
    inner = [*getattr(kind, "types", ()), *getattr(kind, "item_types", ())]
    inner += [field.type for field in getattr(kind, "fields", ())]
    for one in filter(None, [*inner, getattr(kind, "item_type", None)]):
        yield from types_within(one)


def test_no_record_has_a_field_that_the_quick_encoder_could_write_in_its_own_way():
    whole = msgspec.inspect.type_info(Record)
    plain = "Union Struct Str Int Bool None Enum Literal Tuple VarTuple List Raw".split()
    for kind in types_within(whole):
        assert type(kind).__name__.removesuffix("Type") in plain
        if isinstance(kind, msgspec.inspect.StructType):
            assert not (kind.array_like or kind.cls.__struct_config__.omit_defaults)
            assert kind.tag is None or kind in whole.types
            assert all(one.name == one.encode_name and one.name.isascii() for one in kind.fields)


def test_roots_and_proofs_agree_with_tlog_scales(ledger, tmp_path):
    theirs = writer.TilesWriter.create(tmp_path / "tiles", "log")
    roots = {}
    for batch in (1, 1, 1, 4, 1, 248, 1, 343, 500):
        for entry in ledger.store.append([scorecard() for _ in range(batch)]):
            theirs.add_leaf(entry.body)
        theirs.commit([])
        size = theirs.size
        roots[size] = theirs.reader.calculate_root_hash()
        assert ledger.store.root(size) == roots[size]
        (proof,) = ledger.store.inclusion_proofs([size], size)
        leaf = merkle.leaf_hashes([entry.body])[0]
        tlog.InclusionProof(size - 1, size, proof).check(leaf, roots[size])
        for old, root in roots.items():
            proof = ledger.store.consistency_proof(old, size)
            tlog.ConsistencyProof(old, size, proof).check(root, roots[size])


@given(st.data())
def test_any_proof_holds_for_tlog_scales_and_none_holds_once_changed(data):
    size = data.draw(st.integers(2, 70))
    old = data.draw(st.integers(1, size - 1))
    leaves = merkle.leaf_hashes([bytes([number]) for number in range(size)])
    root, old_root = merkle.root_of(leaves), merkle.root_of(leaves[:old])
    path, steps = (
        [merkle.root_of(leaves[start:end]) for start, end in spans]
        for spans in (merkle.inclusion_spans(old, size), merkle.consistency_spans(old, size))
    )
    tlog.InclusionProof(old, size, path).check(leaves[old], root)
    tlog.ConsistencyProof(old, size, steps).check(old_root, root)
    for proof in (path, steps):
        proof[data.draw(st.integers(0, len(proof) - 1))] = bytes(32)
    assert not merkle.proves_inclusion(leaves[old], old, size, path, root)
    assert not merkle.proves_consistency(old, old_root, size, root, steps)


def test_tlog_scales_verifies_a_seal(sqlite_ledger):
    sqlite_ledger.fill(1)
    seal = sqlite_ledger.seal()
    key = signing.Vkey.from_string(str(keyring.own_verifier(seal.origin)))
    checkpoint = tlog.Checkpoint.from_text(str(seal))
    checkpoint.verify(key)
    assert (checkpoint.size, checkpoint.root_hash) == (4, sqlite_ledger.store.root(4))
    with pytest.raises(Exception, match=r"^$|ignature"):
        tlog.Checkpoint.from_text(str(seal).replace("\n4\n", "\n3\n")).verify(key)


def test_securesystemslib_verifies_the_attestation(sqlite_ledger):
    store = sqlite_ledger.store
    sqlite_ledger.fill(1)
    made = bundle.export(store, history.scorecard_named(store, "latest"))
    envelope = Envelope.from_dict(msgspec.json.decode(made.content)["attestation"])
    public = Ed25519PublicKey.from_public_bytes(made.key.key)
    assert envelope.verify([SSlibKey.from_crypto(public, made.key.key_id.hex())], 1)
    statement = json.loads(envelope.payload)
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert statement["predicate"]["id"] == made.scorecard.id
