"""Downloads the ResNet-18 weights into the data directory, on request only."""

import logging
from functools import cache
from io import StringIO
from pathlib import Path
from threading import Thread
from typing import Any, Literal

MODEL_ID = "timm/resnet18.a1_in1k"
WEIGHTS_FILE_NAME = "model.safetensors"
WEIGHTS_DIRECTORY = Path("models/resnet18")

DownloadState = Literal["missing", "fetching", "failed", "ready"]


class ModelDownload:
    def __init__(self, directory: Path) -> None:
        self.weights_path = directory / WEIGHTS_FILE_NAME
        self.progress = 0.0
        self._thread: Thread | None = None
        self._has_failed = False

    @property
    def state(self) -> DownloadState:
        if self._thread and self._thread.is_alive():
            return "fetching"
        return "ready" if self.weights_path.is_file() else "failed" if self._has_failed else "missing"

    def start(self) -> None:
        """Start the download, unless it is complete or in progress.

        It runs in a daemon thread, so it cannot block server shutdown.
        """
        if self.state in ("missing", "failed"):
            self.progress, self._has_failed = 0.0, False
            self._thread = Thread(target=self._fetch, daemon=True)
            self._thread.start()

    def _fetch(self) -> None:
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(
                MODEL_ID,
                WEIGHTS_FILE_NAME,
                local_dir=self.weights_path.parent,
                tqdm_class=self._create_progress_bar_class(),
            )
        except Exception as error:  # network, Hub and disk errors are all handled alike
            logging.getLogger("uvicorn.error").warning("Could not fetch %s: %s", MODEL_ID, error)
            self._has_failed = True

    def _create_progress_bar_class(self) -> Any:
        """Return a tqdm subclass that writes to `self.progress`.

        The Hub client reports progress only through tqdm.
        """
        from tqdm import tqdm

        download = self

        class ProgressBar(tqdm):  # type: ignore[type-arg]
            def __init__(self, *args: Any, **options: Any) -> None:
                options.update(file=StringIO(), disable=False)
                super().__init__(*args, **options)

            def display(self, *args: Any, **options: Any) -> None:
                download.progress = self.n / self.total if self.total else 0.0

        return ProgressBar


@cache
def get_model_download(data_dir: Path) -> ModelDownload:
    return ModelDownload(data_dir / WEIGHTS_DIRECTORY)
