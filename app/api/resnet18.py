"""Routes that download the pretrained ResNet-18 and run it on a photo."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request

from glassnet.core.data.photos import PHOTOS, Photo, PhotoName
from glassnet.core.definition import Model
from glassnet.core.i18n import _
from glassnet.core.labs.architectures.inference import InferenceResult, run_inference

from ..catalog.model_download import (
    MODEL_ID,
    WEIGHTS_DIRECTORY,
    WEIGHTS_FILE_NAME,
    DownloadState,
    ModelDownload,
    get_model_download,
)
from ..i18n import translate
from ..web.language import get_language
from .large_bodies import LargeBodyRoute
from .runs import WorkerCallerDependency

router = APIRouter(prefix="/api/resnet18", tags=["architectures"], route_class=LargeBodyRoute)

INFERENCE_SECONDS = 0.5  # the scheduler's estimate for decoding and classifying one photo
IMAGE_REQUEST_BODY = {
    "requestBody": {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}
}


class DownloadRequest(Model):
    model: Literal["timm/resnet18.a1_in1k"]


class WeightsStatus(Model):
    model: str = MODEL_ID
    state: DownloadState
    progress: float
    source: str = f"https://huggingface.co/{MODEL_ID}/resolve/main/{WEIGHTS_FILE_NAME}"
    place: str


def get_weights_download(request: Request) -> ModelDownload:
    return get_model_download(request.app.state.settings.data_dir)


@router.get("/weights")
async def get_weights_status(request: Request) -> WeightsStatus:
    """Get the download status of the weights, and the path at which the server expects them."""
    download = get_weights_download(request)
    should_hide_path = request.app.state.settings.is_exposed  # do not reveal server paths to students
    weights_path = (
        "DATA_DIR" / WEIGHTS_DIRECTORY / WEIGHTS_FILE_NAME
        if should_hide_path
        else download.weights_path.absolute()
    )
    return WeightsStatus(state=download.state, progress=download.progress, place=str(weights_path))


@router.post("/weights", status_code=202)
async def start_weights_download(body: DownloadRequest, request: Request) -> WeightsStatus:
    """Start downloading the weights, unless the download is complete or in progress."""
    get_weights_download(request).start()
    return await get_weights_status(request)


@router.get("/photos")
async def list_photos(request: Request) -> list[Photo]:
    """List the bundled photos with their credits."""
    translate_text = partial(translate, language=get_language(request))
    return [
        Photo(name=name, label=translate_text(photo_info.label), credit=translate_text(photo_info.credit))
        for name, photo_info in PHOTOS.items()
    ]


@router.post("/look", openapi_extra=IMAGE_REQUEST_BODY)
async def classify_photo(
    request: Request,
    run_in_worker: WorkerCallerDependency,
    photo: Annotated[
        PhotoName | None, Query(description="A bundled photo. If omitted, the body is the image.")
    ] = None,
) -> InferenceResult:
    """Classify a photo. Returns the top five classes with their Grad-CAM maps, the first layer's filters and
    each stage's feature maps.
    """
    image_bytes = PHOTOS[photo].path.read_bytes() if photo else await request.body()
    download = get_weights_download(request)
    if download.state != "ready":
        raise HTTPException(
            409, _("The ResNet-18 weights are not installed. Download them at /architectures/resnet18.")
        )
    return await run_in_worker(
        partial(run_inference, download.weights_path.absolute(), image_bytes), INFERENCE_SECONDS
    )
