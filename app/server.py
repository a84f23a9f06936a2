"""Creates the FastAPI application."""

import asyncio
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic.warnings import UnsupportedFieldAttributeWarning

from glassnet.core.i18n import _

from .api import (
    api_keys,
    architectures,
    assignments,
    assistants,
    authentication,
    backprop,
    browser_runtime,
    catalog,
    convolution,
    datasets,
    engines,
    experiments,
    exports,
    gradebook,
    hopfield,
    layer_shapes,
    lesson_progress,
    lessons,
    neurons,
    openapi,
    resnet18,
    room_copy,
    room_socket,
    rooms,
    roster,
    runs,
    server_load,
    sign_in_cards,
    student_work,
    students,
    submissions,
    tf_playground,
)
from .auth.teacher_key import TeacherKey
from .browser_runtime.files import RuntimeFiles
from .browser_runtime.leases import DownloadLeases
from .classroom.presence import PresenceRegistry
from .classroom.regrading import Regrader
from .classroom.service import Classroom
from .classroom.uploads import UploadRepository
from .errors import UnavailableError
from .lessons.loader import create_library_loader
from .runs.registry import RunRegistry
from .settings import MAX_MESSAGE_BYTES, Settings
from .storage.database import Database
from .web import assets, classroom_pages, error_handlers, pages
from .web.access_rules import ALLOW_ANYONE, REQUIRE_LAB_ACCESS
from .web.auth_middleware import AuthMiddleware
from .web.csp_middleware import CspMiddleware
from .web.origin_middleware import OriginMiddleware
from .workers.process_pool import WorkerPool
from .workers.scheduler import Scheduler

# FastAPI triggers this warning for each model with a deferred build. The repeated warnings would make the
# teacher's key hard to find in the startup output.
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)

MAX_CONCURRENT_UPLOADS = 2  # parsed in memory at once; the others wait on disk

LAB_ROUTERS = [
    runs.creation_router,
    runs.router,
    engines.router,
    exports.router,
    datasets.router,
    datasets.upload_router,
    tf_playground.router,
    catalog.router,
    neurons.router,
    hopfield.router,
    backprop.router,
    layer_shapes.router,
    convolution.router,
    architectures.router,
    resnet18.router,
    lessons.router,
    experiments.router,
    browser_runtime.router,
    pages.router,
]
# These routers declare their own access rules.
OTHER_ROUTERS = [
    authentication.router,
    rooms.router,
    students.router,
    roster.router,
    sign_in_cards.router,
    assignments.router,
    submissions.router,
    student_work.router,
    lesson_progress.router,
    gradebook.router,
    room_copy.router,
    api_keys.router,
    assistants.router,
    server_load.router,
    browser_runtime.file_router,
    classroom_pages.router,
    room_socket.router,
]


def create_app(
    settings: Settings,
    workers: WorkerPool,
    database: Database,
    key: TeacherKey,
    spare_workers: WorkerPool | None = None,
) -> FastAPI:
    uploads = UploadRepository(database)
    registry = RunRegistry(Scheduler(workers, uploads.load_full_table, spare_workers), settings.idle_seconds)
    classroom = Classroom(database, key, uploads, on_removal=registry.release_user_runs)
    regrader = Regrader(database, classroom.assignments, uploads, registry.scheduler)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        await classroom.load()
        app.state.presence_registry.restore_room_settings()
        eviction_task = asyncio.create_task(registry.run_eviction_loop())
        await regrader.resume()
        yield
        await regrader.close()
        eviction_task.cancel()
        await asyncio.wait([eviction_task])
        workers.close()
        if spare_workers:
            spare_workers.close()
        database.close()

    app: FastAPI = FastAPIOffline(
        title="glassnet",
        summary="Train neural networks step by step. Everything that the pages can do, this API can do.",
        version=version("glassnet"),
        lifespan=lifespan,
        docs_url=None,  # the default page has an inline script, which the CSP blocks
        redoc_url=None,
        max_body_size=MAX_MESSAGE_BYTES,
    )
    app.state.settings, app.state.runs, app.state.classroom = settings, registry, classroom
    app.state.regrader = regrader
    app.state.upload_semaphore = asyncio.Semaphore(MAX_CONCURRENT_UPLOADS)
    app.state.presence_registry = PresenceRegistry(registry, classroom.rooms)
    classroom.listeners.append(app.state.presence_registry.on_change)
    app.state.runtime_files = RuntimeFiles()
    app.state.download_leases = DownloadLeases()
    app.state.library = create_library_loader(settings.lessons_dir)
    app.add_middleware(AuthMiddleware, server=app, settings=settings, classroom=classroom)
    app.add_middleware(
        OriginMiddleware, hosts=settings.hosts, origins=settings.origins, is_exposed=settings.is_exposed
    )
    app.add_middleware(CspMiddleware, embeddable_paths=pages.EMBEDDABLE_PATHS)
    error_handlers.install_validation_error_handlers(app)
    openapi.install_schema_extensions(app)
    for router in LAB_ROUTERS:
        app.include_router(router, dependencies=[REQUIRE_LAB_ACCESS])
    for router in OTHER_ROUTERS:
        app.include_router(router)
    app.include_router(assets.router, dependencies=[ALLOW_ANYONE])

    @app.get("/healthz", tags=["server"], dependencies=[ALLOW_ANYONE])
    async def check_health() -> dict[str, str]:
        """Check readiness. Returns 200 once the workers are ready, and 503 until then."""
        if not workers.are_ready:
            raise UnavailableError(_("The worker processes are starting. Try again in a moment."))
        return {"status": "ok"}

    error_handlers.install_service_error_handlers(app)
    return app
