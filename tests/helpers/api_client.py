"""REST API client for the tests."""

import json

SMALL_SPEC = {
    "kind": "network",
    "data": {"name": "circle", "size": 100, "test_share": 0.5},
    "layers": [{"type": "dense", "units": 4}, {"type": "tanh"}],
    "optimizer": {"type": "adam", "learning_rate": 0.01},
    "batch_size": 10,
}
STEPS_PER_EPOCH = 5

# Changes to SMALL_SPEC that make the weights overflow within a few epochs.
DIVERGING_CHANGES = {
    "layers": [{"type": "dense", "units": 4}],
    "output": "linear",
    "loss": "squared",
    "optimizer": {"type": "sgd", "learning_rate": 5},
}


def create_inline_data(x, y, task="classification"):
    return {"name": "inline", "task": task, "x": x, "y": y, "test_share": 0}


def expect_json(response, expected_status=200):
    assert response.status_code == expected_status, response.text
    return response.json()


def get_validation_error(server, path, content, method="POST"):
    """Send `content`, expect status 422 and return `detail`. Uses `json.dumps` because it allows NaN."""
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    response = server.api.request(method, path, content=text, headers={"Content-Type": "application/json"})
    return expect_json(response, 422)["detail"]


class RemoteRun:
    def __init__(self, server, spec_or_timeline, **query):
        self.server = server
        self.id = expect_json(server.api.post("/api/runs", json=spec_or_timeline, params=query), 201)["id"]
        self.path = f"/api/runs/{self.id}"

    @classmethod
    def create_small(cls, server, epochs=0, **changes):
        return cls(server, SMALL_SPEC | changes, **({"epochs": epochs} if epochs else {}))

    def get(self, subpath=""):
        return expect_json(self.server.api.get(self.path + subpath))

    def post(self, subpath, **fields):
        return expect_json(self.server.api.post(self.path + subpath, json=fields))

    def get_weights(self):
        return self.get("/weights")

    def train(self, **duration):
        return self.post("/train", **duration)

    def seek(self, epoch):
        return self.post("/seek", epoch=epoch)

    def edit(self, **changes):
        return expect_json(self.server.api.put(self.path + "/spec", json=self.get()["spec"] | changes))

    def replay(self):
        return RemoteRun(self.server, self.get("/timeline"))

    def subscribe(self, query="", **options):
        return self.server.subscribe(self.id, query, **options)
