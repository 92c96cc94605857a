"""Reads a request's body within its limits. A refusal names the field."""

import json
import math
import re
from http import HTTPStatus
from typing import Any, NoReturn, TypeVar

import msgspec
from fastapi import Request, Response

from fidelity.model import limits
from fidelity.model.errors import BadRecordError
from fidelity.server.problems import RefusedError

T = TypeVar("T")
_TOO_DEEP = f"is nested more than {limits.REQUEST_DEPTH} deep"
_LONGEST_PATH = 200
_USUAL_DEPTH = 8
_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_AS_ZEROS = bytes.maketrans(b"123456789E", b"000000000e")
_DOUBTFUL_ESCAPE = re.compile(rb"\\u(?:0000|[dD])")
_PATTERN_OF_A_NAME = re.compile(re.escape("matching regex " + repr(r"^[^\x00]+\Z")))


class _BadValueError(Exception):
    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.steps: list[str] = []


async def read(request: Request, most: int) -> bytes:
    """Call it once the caller is known, so that nothing is read from one who is refused."""
    body, has_more = bytearray(), True
    stated = int(request.headers.get("content-length", 0))
    while has_more and max(stated, len(body)) <= most:
        message = await request.receive()
        if message["type"] != "http.request":
            raise RefusedError(HTTPStatus.BAD_REQUEST, "the body was cut off")
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
    if max(stated, len(body)) > most:
        raise RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is over {most:,} bytes")
    return bytes(body)


def decoded(body: bytes, kind: type[T], *, takes_nul: bool = False) -> T:
    """`takes_nul` is for records as the ledger has them, whose evidence may quote any output."""
    if len(body) > limits.REQUEST_VALUES and _values_in(body) > limits.REQUEST_VALUES:
        raise BadRecordError(f"the body holds over {limits.REQUEST_VALUES:,} values")
    if _is_harmless(body):
        try:
            return msgspec.json.decode(body, type=kind)
        except msgspec.ValidationError as error:
            raise _misfit(error) from error
        except (msgspec.DecodeError, UnicodeDecodeError):
            pass
    try:
        # Python's own reader takes NaN and half a character, so the place of one can be named.
        _vet(json.loads(text := body.decode("utf-8-sig")), 0, takes_nul)
        return msgspec.json.decode(text, type=kind)
    except _BadValueError as bad:
        path = "".join(reversed(bad.steps))[:_LONGEST_PATH]
        raise BadRecordError(f"`${path}` {bad.problem}") from None
    except RecursionError as error:
        raise BadRecordError(f"the body {_TOO_DEEP}") from error
    except msgspec.ValidationError as error:
        raise _misfit(error) from error
    except (ValueError, msgspec.DecodeError) as error:
        raise BadRecordError(f"the body is not JSON in UTF-8: {error}") from error


def as_json(value: object, status: int = HTTPStatus.OK, **headers: str) -> Response:
    named = {name.replace("_", "-"): text for name, text in headers.items()}
    return Response(msgspec.json.encode(value), status, named, media_type="application/json")


def _misfit(error: msgspec.ValidationError) -> BadRecordError:
    said = _PATTERN_OF_A_NAME.sub("that is not empty and has no NUL", str(error))
    return BadRecordError(said[: 5 * _LONGEST_PATH])


def _outside_texts(body: bytes) -> bytes:
    if b"\\" in body:
        body = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    return b"".join(body.split(b'"')[::2])


def _values_in(body: bytes) -> int:
    """Near enough, without reading them."""
    return sum(map(_outside_texts(body).count, (b",", b"[", b"{")))


def _is_harmless(body: bytes) -> bool:
    """A quick look at the usual body, which has no NUL, no long number and little depth."""
    if b"\\" in body and _DOUBTFUL_ESCAPE.search(body):
        return False
    outside_texts = _outside_texts(body)
    brackets = outside_texts.translate(_AS_BRACKETS, _NOT_BRACKETS)
    for _ in range(_USUAL_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    numbers = outside_texts.translate(_AS_ZEROS)
    return not (brackets or b"0" * 16 in numbers or b"0e" in numbers)


def _vet(value: Any, depth: int, takes_nul: bool) -> None:
    kind = type(value)
    if kind is str:
        if "\0" in value and not takes_nul:
            _refuse("holds NUL")
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            _refuse("holds half of a surrogate pair")
    elif kind is dict or kind is list:
        _vet_members(value, depth + 1, takes_nul)
    elif kind is float and not math.isfinite(value):
        _refuse("is not a finite number")
    elif kind is int and abs(value) >= 2**53:
        _refuse("is a whole number too large for JSON to carry exactly")


def _vet_members(value: dict[str, Any] | list[Any], depth: int, takes_nul: bool) -> None:
    if depth > limits.REQUEST_DEPTH:
        _refuse(_TOO_DEEP)
    for name, member in value.items() if isinstance(value, dict) else enumerate(value):
        try:
            _vet(name, depth, takes_nul)
            _vet(member, depth, takes_nul)
        except _BadValueError as bad:
            bad.steps.append(f"[{name}]" if isinstance(name, int) else f".{repr(name)[1:-1]}")
            raise


def _refuse(problem: str) -> NoReturn:
    raise _BadValueError(problem)
