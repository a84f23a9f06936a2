from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file, save_file

from glassnet.app.catalog.model_download import MODEL_ID
from glassnet.core.errors import InputError
from glassnet.core.labs.architectures.inference import load_class_names
from glassnet.core.labs.architectures.pretrained import PretrainedResNet18
from tests.core.architectures.fixtures import encode_image, write_random_weights
from tests.core.architectures.torch_reference import run_pytorch_resnet18
from tests.helpers.server import require_dependency, wait_until

WEIGHTS_PATH, INFERENCE_PATH = "/api/resnet18/weights", "/api/resnet18/look"


def download_weights(server, timeout):
    def get_final_status():
        weights_status = server.api.get(WEIGHTS_PATH).json()
        return weights_status if weights_status["state"] != "fetching" else None

    assert server.api.post(WEIGHTS_PATH, json={"model": MODEL_ID}).status_code == 202
    return wait_until(get_final_status, timeout)


def test_every_imagenet_class_has_name():
    assert (len(load_class_names()), load_class_names()[281]) == (1000, "tabby, tabby cat")


@pytest.mark.slow
def test_offline_download_fails_and_manually_copied_weights_are_used(start_server):
    server = start_server(env={"HF_HUB_OFFLINE": "1"})
    photo = encode_image(Image.effect_noise((300, 200), 50))
    assert server.api.get(WEIGHTS_PATH).json()["state"] == "missing"
    weights_status = download_weights(server, 30)
    assert weights_status["state"] == "failed"
    assert server.api.post(INFERENCE_PATH, content=photo).status_code == 409

    assert write_random_weights(server.data_dir) == Path(weights_status["place"])
    result = server.api.post(INFERENCE_PATH, content=photo).json()
    logits = [prediction["logit"] for prediction in result["top"]]
    assert len(logits) == 5 and logits == sorted(logits, reverse=True)
    shapes = [stage["maps"]["shape"] for stage in result["stages"]]
    assert shapes == [[64, 56, 56], [64, 56, 56], [128, 28, 28], [256, 14, 14], [512, 7, 7]]

    error_response = server.api.post(INFERENCE_PATH, content=photo[:200])
    assert error_response.status_code == 422 and "corrupt" in error_response.json()["detail"]


def test_mismatched_or_truncated_weights_are_rejected(tmp_path):
    mismatched_file, truncated_file = tmp_path / "other", tmp_path / "broken"
    save_file({"conv1.weight": np.zeros((8, 1, 5, 5), np.float32)}, mismatched_file)
    truncated_file.write_bytes(mismatched_file.read_bytes()[:-10])
    for file in mismatched_file, truncated_file:
        with pytest.raises(InputError, match="download it again"):
            PretrainedResNet18.load(file)


@pytest.mark.slow
def test_pretrained_weights_classify_cat_and_match_pytorch(start_server, tmp_path):
    # an empty cache forces a download, which reports progress
    server = start_server(env={"HF_HUB_CACHE": str(tmp_path)})
    weights_status = download_weights(server, 600)
    require_dependency(weights_status["state"] == "ready" or None, "The ResNet-18 download failed")
    assert weights_status["progress"] > 0
    result = server.api.post(INFERENCE_PATH, params={"photo": "cat"}).json()
    assert "cat" in result["top"][0]["name"]

    photo = np.frombuffer(b64decode(result["photo"]["bytes"]), np.uint8).reshape(result["photo"]["shape"])
    logits, grad_cam = run_pytorch_resnet18(load_file(weights_status["place"]), photo)
    network = PretrainedResNet18.load(Path(weights_status["place"]))
    head = network.forward(photo)["head"]
    np.testing.assert_allclose(head.values[-1].ravel(), logits, rtol=0, atol=1e-3)
    np.testing.assert_allclose(network.compute_grad_cam(head, logits.argmax()), grad_cam, rtol=0, atol=1e-4)
