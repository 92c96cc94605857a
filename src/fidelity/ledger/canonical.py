"""Records and evidence as the bytes that are stored and hashed: RFC 8785 JSON, redacted first."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

import msgspec
from msgspec import Raw, Struct

from fidelity.ledger.records import Record, kind_of
from fidelity.model import limits
from fidelity.model.errors import BadRecordError, DamagedLedgerError
from fidelity.system.redaction import compile_rules, may_hold_a_secret, redact, redact_all

GENESIS = bytes(32)
_SALT_BYTES = 32
_HALF_A_CHARACTER = r"[\ud800-\udfff]"
# RFC 8785's very bytes, so long as there is no float, no key outside ASCII and no huge integer.
_QUICK = msgspec.json.Encoder(order="sorted")
# JSON of which that is sure, and whose texts have no escapes to hide anything in.
_IS_SIMPLE = re.compile(
    rb"""(?:"[ !#-\[\]-~]*+"|[][{}:,]|-?\d{1,15}+(?![\d.eE])|true|false|null|(?!))++"""
)


def canonical(value: Any) -> bytes:
    """Any JSON value. Raises LedgerError for one that RFC 8785 cannot hold, such as NaN."""
    if _is_plain(value):
        return _QUICK.encode(value)
    import rfc8785

    try:
        return rfc8785.dumps(value)
    except rfc8785.CanonicalizationError as error:
        raise BadRecordError(f"a value cannot be stored as canonical JSON: {error}") from error


def digest_of(value: Any) -> str:
    return hashlib.sha256(canonical(_whole(value))).hexdigest()


def chain_hash(body: bytes, previous: bytes) -> bytes:
    return hashlib.sha256(body + previous).digest()


def storable(record: Record) -> dict[str, Any]:
    """A record's fields, redacted."""
    return {**_fields(record), "kind": kind_of(record)}


def storable_text(text: str) -> str:
    return redact(text if text.isascii() else _whole(text))


def storable_json(value: Any) -> Raw:
    """What `storable` makes of a free-form field that holds this decoded JSON."""
    text = _QUICK.encode(value)
    is_done = _IS_SIMPLE.fullmatch(text) and not may_hold_a_secret(text.decode())
    return Raw(text if is_done else canonical(_safe(value)))


def each_storable(values: Iterable[Any]) -> Iterator[Raw]:
    """`storable_json` of each. The search for secrets is slow, so equal values share one."""
    made: dict[bytes, Raw] = {}
    for value in values:
        if (text := _QUICK.encode(value)) not in made:
            made[text] = storable_json(value)
        yield made[text]


def as_stored(record: Record) -> Record:
    """Redacted, and just as it will be read back. Raises LedgerError for a bad field."""
    return _read_back(storable(record), kind_of(record))


def validated(record: Record) -> Record:
    """`as_stored`, for one that is redacted already."""
    return _read_back(record, kind_of(record))


def encode(record: Record) -> bytes:
    """Of a record that `as_stored` would leave as it is."""
    body = _QUICK.encode(record)
    if len(body) > limits.RECORD_BYTES:
        _refuse(kind_of(record), f"it is over {limits.RECORD_BYTES:,} bytes")
    return body


def decode(body: bytes, seq: int, likely: type[Struct] | None = None) -> Record:
    """A decoder for the `likely` kind alone is ready far sooner than one for all."""
    if likely:
        with suppress(ValueError, RecursionError):
            return _decoder(likely).decode(body)
    try:
        record = _decoder(Record).decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        problem = f"record {seq:,} cannot be read: {error}"
        raise DamagedLedgerError(problem, "Run `fidelity verify`.") from error
    return record


def blob_of(data: Any) -> bytes:
    """The salt keeps the logged digest from confirming a guess at data that was erased."""
    blob = canonical({"data": _safe(data), "salt": os.urandom(_SALT_BYTES).hex()})
    if len(blob) > limits.EVIDENCE_BYTES:
        _refuse("evidence", f"its data is over {limits.EVIDENCE_BYTES:,} bytes")
    return blob


def data_in(blob: bytes) -> Any:
    return msgspec.json.decode(blob)["data"]


def prepare() -> None:
    """For a caller with time to spare before it appends."""
    compile_rules()  # First: a rule that was compiled on use is not kept for the next run.
    _decoder(Record)


@cache
def _decoder(kind: object) -> "msgspec.json.Decoder[Record]":
    return msgspec.json.Decoder(kind)


def _read_back(record: Record | dict[str, Any], kind: str) -> Record:
    try:
        return _decoder(Record).decode(_QUICK.encode(record))
    except (msgspec.ValidationError, TypeError) as error:
        _refuse(kind, str(error))


def _fields(value: Any) -> Any:
    if isinstance(value, str):
        return storable_text(value)
    if isinstance(value, Struct):
        # What is empty, or a number, holds no text.
        return {
            name: _fields(item) if item and type(item) is not int else item
            for name, item in msgspec.structs.asdict(value).items()
        }
    if isinstance(value, tuple | list):
        return [_fields(item) for item in value]
    if isinstance(value, Raw):
        try:
            return storable_json(msgspec.json.decode(value))
        except (msgspec.DecodeError, RecursionError) as error:
            _refuse("record", f"a field is not JSON: {error}")
    return value


def _safe(data: Any) -> Any:
    try:
        return redact_all(_whole(data))
    except RecursionError:
        _refuse("data", "it is nested too deeply")


def _whole(value: Any) -> Any:
    """Without the lone surrogates that stand for bytes of a name that is not UTF-8."""
    if isinstance(value, str):
        return value if value.isascii() else re.sub(_HALF_A_CHARACTER, "\ufffd", value)
    if isinstance(value, list | tuple):
        return [_whole(item) for item in value]
    if isinstance(value, dict):
        return {_whole(str(name)): _whole(item) for name, item in value.items()}
    return value


def _is_plain(value: Any) -> bool:
    if isinstance(value, str):
        return value.isascii() or not re.search(_HALF_A_CHARACTER, value)
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, dict):
        keys = all(isinstance(name, str) and name.isascii() for name in value)
        return keys and all(map(_is_plain, value.values()))
    return value is None or (isinstance(value, int) and abs(value) < 2**53)


def _refuse(kind: str, reason: str) -> NoReturn:
    raise BadRecordError(f"the {kind} cannot be stored: {reason}")
