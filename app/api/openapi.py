"""Adds to the OpenAPI document what FastAPI cannot infer: example request bodies and the error schema."""

import asyncio
from typing import Any

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ..validation_errors import ErrorBody

NETWORK_EXAMPLE = {"kind": "network"}
CONVOLUTION_EXAMPLE = {"input": [[1, 2, 3], [4, 5, 6]], "kernel": [[-1, 1]]}
TOWERS_EXAMPLE = {"data": {"name": "sine"}, "layers": [{"type": "dense", "units": 40}, {"type": "sigmoid"}]}

# Uppercase values are placeholders for values that a running server issues.
ROSTER_EXAMPLE = "Name,Student ID,Email\nAda Lovelace,00123,ada@example.edu\n"
REQUEST_EXAMPLES: dict[str, object] = {
    "post /api/runs": NETWORK_EXAMPLE,
    "post /api/runs/{id}/train": {"epochs": 10},
    "put /api/runs/{id}/spec": NETWORK_EXAMPLE | {"optimizer": {"type": "sgd", "learning_rate": 0.1}},
    "post /api/runs/{id}/seek": {"epoch": 0},
    "post /api/runs/{id}/predict": {"x": [[0.5, -2.0]]},
    "post /api/runs/{id}/row": {"cells": ["0.5", "-2"]},
    "post /api/datasets": "length,width,kind\n1.4,0.2,small\n1.3,0.3,small\n5.1,1.9,large\n4.9,1.8,large\n",
    "post /api/datasets/selection": {"name": "penguins"},
    "post /api/imports/playground": {"url": "https://playground.tensorflow.org/#dataset=xor&noise=10"},
    "post /api/mcculloch-pitts": {"inhibitory": [False, True], "threshold": 1},
    "post /api/boolean": {"table": [0, 1, 1, 0]},
    "post /api/towers": NETWORK_EXAMPLE | TOWERS_EXAMPLE,
    "post /api/capacity": {"units": 100, "per_unit": 0.1},
    "post /api/backprop": {"preset": "mazur"},
    "post /api/shapes": {"data": {"name": "mnist"}, "layers": [{"type": "conv", "filters": 8, "size": 5}]},
    "post /api/convolve": CONVOLUTION_EXAMPLE,
    "post /api/convolve/terms": CONVOLUTION_EXAMPLE | {"at": [0, 1, 0]},
    "post /api/architectures": {"name": "alexnet"},
    "post /api/resnet18/weights": {},
    "post /api/lessons/{id}/submissions": {"run": "RUN"},
    "post /api/experiments": {"name": "My spiral", "setup": NETWORK_EXAMPLE},
    "post /api/join": {"code": "CODE", "name": "Ada"},
    "post /api/session": {"key": "KEY"},
    "post /api/rooms": {"name": "Period 1"},
    "patch /api/rooms/{id}": {"seats": 40},
    "post /api/rooms/{id}/roster": ROSTER_EXAMPLE,
    "post /api/rooms/{id}/roster/preview": ROSTER_EXAMPLE,
    "post /api/rooms/{id}/students": {"name": "Alan Turing", "external_id": "00124"},
    "patch /api/rooms/{id}/students/{student}": {"name": "Ada Lovelace"},
    "post /api/rooms/{id}/students/{student}/merge": {"duplicate": "DUPLICATE"},
    "post /api/rooms/{id}/assistants": {"name": "Grace"},
    "post /api/rooms/{id}/assignments": {
        "title": "Learn the spiral",
        "spec": NETWORK_EXAMPLE,
        "open": ["layers"],
        "goal": {"metric": "test_accuracy", "at_least": 0.9},
    },
    "patch /api/assignments/{id}": {"leaderboard": True},
    "post /api/assignments/{id}/submissions": {"run": "RUN"},
    "post /api/rooms/{id}/hidden-test-check": {"spec": NETWORK_EXAMPLE},
    "post /api/instructions/preview": {"instructions": "Keep the learning rate $\\eta$ **below** 1."},
    "put /api/assignments/{id}/students/{student}/draft": {"text": "One hidden layer"},
    "put /api/assignments/{id}/students/{student}/answer": {"text": "One hidden layer is enough."},
    "put /api/assignments/{id}/students/{student}/mark": {"points": 1, "comment": "Say why."},
    "put /api/assignments/{id}/students/{student}/extension": {"due_at": 1_900_000_000},
    "put /api/assignments/{id}/overrides/{student}": {"points": 1, "reason": "Shown in the office hour."},
    "post /api/rooms/{id}/copy": {"name": "Period 1, spring"},
    "post /api/students/{student}/lessons": {"layers": {"choice": 0, "experiments": 1}},
    "patch /api/students/{student}/lessons/{id}": {"choice": 0},
    "post /api/keys": {"name": "Notebook"},
}


def install_schema_extensions(app: FastAPI) -> None:
    build_base_schema = app.openapi

    def build_schema() -> dict[str, Any]:
        document = build_base_schema()
        schemas = document["components"]["schemas"]
        schemas["HTTPValidationError"] = ErrorBody.model_json_schema()
        schemas.pop("ValidationError", None)
        for route, example in REQUEST_EXAMPLES.items():
            method, path = route.split()
            for media_type_object in document["paths"][path][method]["requestBody"]["content"].values():
                media_type_object["example"] = example
        return document

    app.openapi = build_schema  # type: ignore[method-assign]
    [route] = (route for route in app.routes if isinstance(route, Route) and route.path == app.openapi_url)
    serve_schema, lock = route.app, asyncio.Lock()

    async def build_then_serve(scope: Scope, receive: Receive, send: Send) -> None:
        async with lock:  # the first build takes a second, which FastAPI would spend on the event loop
            await asyncio.to_thread(build_base_schema)
        await serve_schema(scope, receive, send)

    route.app = build_then_serve


def describe_file_response(media_type: str) -> dict[int | str, dict[str, Any]]:
    """Return the `responses` argument for a route that returns a file of `media_type`."""
    return {200: {"content": {media_type: {"schema": {"type": "string"}}}}}
