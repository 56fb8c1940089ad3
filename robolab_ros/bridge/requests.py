"""Clients' messages, checked for shape before anything acts on them."""

import json
import struct
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError, create_model

from robolab_ros.bridge import limits
from robolab_ros.errors import RefusedError

_MAX_NAME_CHARS = 256
_Id = Annotated[int, Field(ge=0, lt=2**32, strict=True)]
_Name = Annotated[str, Field(max_length=_MAX_NAME_CHARS, strict=True)]
_SHORT = Field(max_length=limits.MAX_ITEMS)


def _model(title: str, **fields: Any) -> type[BaseModel]:
    return create_model(title, **fields)


def _listing(key: str, entry: Any) -> type[BaseModel]:
    return _model(key, id=(_Name | None, None), **{key: Annotated[list[entry], _SHORT]})


_OPERATIONS = {
    "subscribe": _listing("subscriptions", _model("subscription", id=_Id, channelId=_Id)),
    "unsubscribe": _listing("subscriptionIds", _Id),
    "advertise": _listing(
        "channels", _model("channel", id=_Id, topic=_Name, encoding=_Name, schemaName=_Name)
    ),
    "unadvertise": _listing("channelIds", _Id),
    "setParameters": _listing("parameters", _model("parameter", name=_Name)),
    "fetchAsset": _model("asset", uri=_Name, requestId=_Id),
    **dict.fromkeys(
        ("getParameters", "subscribeParameterUpdates", "unsubscribeParameterUpdates"),
        _listing("parameterNames", _Name),
    ),
}
_PUBLISH = struct.Struct("<BI")
_CALL = struct.Struct("<BIII")


@dataclass(frozen=True)
class Publish:
    channel_id: int
    payload: bytes


@dataclass(frozen=True)
class Call:
    service_id: int
    call_id: int
    encoding: str
    payload: bytes


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"the message is not valid JSON: {error}") from None


def parse_text(text: str) -> dict[str, Any]:
    if len(text) > limits.MAX_REQUEST_BYTES:
        raise RefusedError(f"a request may have at most {limits.MAX_REQUEST_BYTES} bytes")
    request = parse_json(text)
    operation = request.get("op") if isinstance(request, dict) else None
    if not isinstance(operation, str) or operation not in _OPERATIONS:
        raise RefusedError(f"a request is a JSON object whose op is one of {', '.join(_OPERATIONS)}")
    try:
        _OPERATIONS[operation].model_validate(request)
    except ValidationError as error:
        fault = error.errors()[0]
        raise RefusedError(f"{operation}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    return dict(request)


def parse_binary(data: bytes) -> Publish | Call:
    if data[:1] == b"\x01" and len(data) >= _PUBLISH.size:
        return Publish(_PUBLISH.unpack_from(data)[1], data[_PUBLISH.size :])
    if data[:1] == b"\x02" and len(data) >= _CALL.size:
        _, service_id, call_id, length = _CALL.unpack_from(data)
        end = _CALL.size + length
        if length <= _MAX_NAME_CHARS and end <= len(data):
            return Call(service_id, call_id, data[_CALL.size : end].decode(errors="replace"), data[end:])
    raise RefusedError("a binary message must be a whole publication or service call")
