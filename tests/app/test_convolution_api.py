import numpy as np
import pytest

from tests.helpers.api_client import expect_json, get_validation_error

GRID = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def convolve(server, subpath="", **config):
    return expect_json(server.api.post(f"/api/convolve{subpath}", json=config))


def test_kernel_is_not_flipped(server):
    assert convolve(server, input=[1, 2, 4, 8], kernel=[-1, 1])["output"] == [1, 2, 4]


@pytest.mark.parametrize(
    ("shape", "kernel"),
    [((11,), (4,)), ((7, 9), (3, 3)), ((8, 6), (2, 5)), ((3, 7, 8), (3, 4, 1)), ((2, 9, 7), (3, 2, 3, 3))],
)
def test_convolution_matches_pytorch(server, torch, shape, kernel):
    rng = np.random.default_rng(0)
    x, W = rng.normal(size=shape), rng.normal(size=kernel)
    conv, rank = (torch.conv1d, 3) if len(shape) == 1 else (torch.conv2d, 4)
    for stride, padding in (1, 0), (2, 1), (3, 5):
        result = convolve(server, input=x.tolist(), kernel=W.tolist(), stride=stride, padding=padding)
        expected = conv(*(torch.tensor(np.array(a, ndmin=rank)) for a in (x, W)), None, stride, padding)[0]
        np.testing.assert_allclose(result["output"], expected if W.ndim == 4 else expected[0], atol=1e-12)
        assert [axis["output"] for axis in result["axes"]] == list(expected.shape[1:])


@pytest.mark.parametrize("operation", ["max_pool", "avg_pool"])
@pytest.mark.parametrize("shape", [(11,), (7, 9), (3, 8, 7)])
def test_pooling_matches_pytorch(server, torch, operation, shape):
    # mostly negative, so that padding with zeros would change the maximum
    x = np.random.default_rng(0).normal(-1, size=shape)
    pool = getattr(torch.nn.functional, f"{operation}{min(x.ndim, 2)}d")
    for size, stride, padding in (2, None, 0), (3, 1, 1), (4, 3, 2):
        config = {"operation": operation, "size": size, "stride": stride, "padding": padding}
        expected = pool(torch.tensor(x)[None], size, stride, padding)[0]
        np.testing.assert_allclose(convolve(server, input=x.tolist(), **config)["output"], expected)


def test_products_at_position_sum_to_output(server):
    kernel = np.random.default_rng(0).normal(size=(2, 3, 3, 3)).tolist()
    config = {
        "input": {"photo": "cat", "side": 16, "colour": True},
        "kernel": kernel,
        "stride": 2,
        "padding": 1,
    }
    output = convolve(server, **config)["output"]
    for channel, row, column in (0, 0, 0), (1, 7, 3):
        terms = convolve(server, "/terms", **config, at=[channel, row, column])
        assert [np.sum(terms["products"]), terms["result"]] == pytest.approx(
            [output[channel][row][column]] * 2
        )


def test_max_pooling_ignores_padding(server):
    terms = convolve(server, "/terms", input=[-3, -5], operation="max_pool", padding=1, at=[0, 0, 0])
    assert (terms["values"], terms["result"]) == ([[[None, -3]]], -3)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"input": []}, "input"),
        ({"input": [[1, 2], [3]]}, "input"),
        ({"input": [[float("nan")]]}, "input"),
        ({"input": [[0] * 257]}, "input"),
        ({"input": {"photo": "dog"}}, "input.photo"),
        ({"kernel": None}, "kernel"),
        ({"kernel": [1, 2]}, "kernel"),
        ({"kernel": [GRID, GRID]}, "kernel"),
        ({"kernel": [[1] * 4]}, "kernel"),
        ({"stride": 0}, "stride"),
        ({"operation": "max_pool", "padding": 2}, "padding"),
        ({"input": {"photo": "cat", "side": 128}, "kernel": [[[[1]]]] * 8}, "stride"),
    ],
)
def test_validation_error_names_field(server, changes, field):
    assert get_validation_error(
        server, "/api/convolve", {"input": GRID, "kernel": [[1]]} | changes
    ).startswith(f"{field}: ")


def test_position_outside_output_is_rejected(server):
    assert "[1, 1, 1]" in get_validation_error(
        server, "/api/convolve/terms", {"input": GRID, "kernel": GRID, "at": [0, 1, 0]}
    )
