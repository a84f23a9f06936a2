"""ResNet-18 inference latency per photo, through REST: scripts/benchmark resnet18

The weights are random, which does not change the latency and avoids a download.
"""

from statistics import median
from time import perf_counter

from PIL import Image

from benchmarks.report import report_metric
from tests.core.architectures.fixtures import encode_image, write_random_weights
from tests.helpers.server import Server, run_server

REPEAT_COUNT = 15


def measure_inference_ms(server: Server, photo: bytes) -> float:
    start_time = perf_counter()
    server.api.post("/api/resnet18/look", content=photo).raise_for_status()
    return 1000 * (perf_counter() - start_time)


def main() -> None:
    sizes = {"640×480": (640, 480), "12-megapixel": (4000, 3000)}
    noise_image = Image.effect_noise(sizes["640×480"], 40).convert("RGB")
    photos = {name: encode_image(noise_image.resize(size), "JPEG") for name, size in sizes.items()}
    with run_server() as server:
        write_random_weights(server.data_dir)
        report_metric(
            "first photo, with reading the weights", measure_inference_ms(server, photos["640×480"]), "ms"
        )
        for name, photo in photos.items():
            median_ms = median(measure_inference_ms(server, photo) for _ in range(REPEAT_COUNT))
            report_metric(f"{name} JPEG, median", median_ms, "ms", at_most=500)


if __name__ == "__main__":
    main()
