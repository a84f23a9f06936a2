"""The browser engine's runtime, under Node.js, computes what the server computes."""

import json

import numpy as np
import pytest

from glassnet.app.labs import LABS
from glassnet.app.lessons.loader import create_library_loader
from glassnet.app.runs.engine_support import can_run_in_browser
from glassnet.core.data.dataset import Dataset
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.losses import LOSSES
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.spec import read_spec
from tests.core.spec_generators import sample_network_spec
from tests.helpers.browser_runtime import NodeRuntime

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def runtime(server, tmp_path_factory):
    return NodeRuntime(server, tmp_path_factory.mktemp("runtime"))


def to_document(spec):
    return json.loads(spec.model_dump_json(by_alias=True))


def train_networks(documents):
    from glassnet.core import Run

    runs = [Run(document).train(epochs=20) for document in documents]
    return [{name: array.tolist() for name, array in (run.weights | run.history).items()} for run in runs]


def test_engines_agree_on_random_networks(runtime):
    specs = [
        *(sample_network_spec(0, with_layer=name) for name in Layer.get_variants()),
        *(sample_network_spec(1, with_optimizer=name) for name in Optimizer.get_variants()),
        *(sample_network_spec(2, loss=name) for name in LOSSES),
        *(sample_network_spec(3, data={"name": name}, batch_size=32) for name in ("spiral", "penguins")),
    ]
    documents = [to_document(spec) for spec in specs]
    results = zip(specs, train_networks(documents), runtime.call(train_networks, documents), strict=True)
    for spec, expected, actual in results:
        assert actual.keys() == expected.keys()
        for name in expected:
            message = f"{name} of {spec.layers} with {spec.optimizer!r}"
            np.testing.assert_allclose(actual[name], expected[name], rtol=0, atol=1e-9, err_msg=message)


def render_first_steps(documents):
    """Return each spec's metrics after two steps, or None if a file is missing.

    Each applicable visualization is rendered for the first spec of each kind and dataset.
    """
    from glassnet.core import Run
    from glassnet.core.visualizations.base import RenderContext, Visualization

    visualizations = [
        variant()
        for variant in Visualization.get_variants().values()
        if not any(field.is_required() for field in variant.model_fields.values())
    ]
    results, rendered_keys = [], set()
    for document in documents:
        try:
            run = Run(document)
        except FileNotFoundError:
            results.append(None)
            continue
        context = RenderContext(run.spec, run.train(steps=2).state, full_resolution=False)
        results.append(run.metrics)
        if (key := (run.spec.kind, document.get("data", {}).get("name"))) not in rendered_keys:
            rendered_keys.add(key)
            for visualization in visualizations:
                if visualization.supports_spec(run.spec):
                    visualization.draw(context)
    return results


def test_support_check_matches_runtime_for_labs_lessons_and_datasets(runtime):
    lessons = create_library_loader(None)().lessons.values()
    specs = [read_spec({"kind": lab.kind, **lab.default_spec}) for lab in LABS if lab.kind]
    specs += [preset.spec for lesson in lessons for preset in lesson.config.presets.values() if preset.spec]
    specs += [
        read_spec({"kind": "network", "data": {"name": name}})
        for name, variant in Dataset.get_variants().items()
        if not any(field.is_required() for field in variant.model_fields.values())
    ]
    documents = [to_document(spec) for spec in specs]
    results = runtime.call(render_first_steps, documents)
    assert [result is not None for result in results] == [can_run_in_browser(spec) for spec in specs]
    assert None in results

    supported = [(document, result) for document, result in zip(documents, results, strict=True) if result]
    expected_results = render_first_steps([document for document, _ in supported])
    for (document, actual), expected in zip(supported, expected_results, strict=True):
        assert actual == pytest.approx(expected, rel=1e-3, abs=1e-5, nan_ok=True), document


def describe_invalid_spec(language):
    from pydantic import ValidationError

    import glassnet.app.runs.subscriber
    import glassnet.app.workers.scheduler  # noqa: F401
    from glassnet.app.validation_errors import describe_error
    from glassnet.core.runs.spec import read_spec

    try:
        read_spec({"kind": "network", "batch_size": 0})
    except ValidationError as error:
        return describe_error(error, language).message


def test_runtime_translates_error_messages(runtime):
    message = runtime.call(describe_invalid_spec, "zh")
    assert message == describe_invalid_spec("zh") != describe_invalid_spec("en")
