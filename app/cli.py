"""The `glassnet` command. Each worker also imports this module, so the web stack is imported lazily."""

import os
import shlex
import signal
import socket
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated, NoReturn

import typer
from typer import Argument, Option

from .auth.teacher_key import TeacherKey, generate_key, read_key
from .settings import MAX_MESSAGE_BYTES, Settings, parse_origin
from .storage.database import DATABASE_FILE_NAME, Database, StorageError, create_backup
from .system import get_default_data_dir, lock_data_dir, raise_open_file_limit
from .workers.process_pool import ProcessPool, WorkerPool
from .workers.worker_process import configure_garbage_collector
from .workers.worker_slots import SPARE_WORKER_COUNT

DEFAULT_DATA_DIR = get_default_data_dir()
MIN_OPEN_FILE_LIMIT = 2048  # Enough file descriptors for a room of 300 students.

cli_app = typer.Typer(add_completion=False, context_settings={"auto_envvar_prefix": "GLASSNET"})


def validate_public_url(url: str | None) -> str | None:
    if url and not parse_origin(url):
        raise typer.BadParameter("Give an address with no path, such as https://glassnet.example.edu.")
    return parse_origin(url) if url else None


def exit_with_error(reason: object) -> NoReturn:
    typer.echo(reason, err=True)
    raise typer.Exit(1)


def get_environment_key() -> str:
    """Return GLASSNET_TEACHER_KEY, or "" if it is unset.

    The key has no command-line flag, because other users of the machine can read a process's arguments.
    """
    return os.environ.get("GLASSNET_TEACHER_KEY", "").strip()


def connect_to_cluster(address: str) -> WorkerPool:
    try:
        from .workers.dask_pool import DaskPool

        return DaskPool(address)
    except ModuleNotFoundError:
        exit_with_error('--cluster needs Dask. In the glassnet checkout, run: pip install ".[cluster]"')
    except (OSError, ValueError) as error:
        exit_with_error(f"No Dask scheduler answers at {address}. Start one, or correct --cluster. ({error})")


@cli_app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    data_dir: Annotated[Path, Option(help="The directory for the database and key.")] = DEFAULT_DATA_DIR,
    workers: Annotated[
        int | None,
        Option(min=1, max=256, help="Number of worker processes.", show_default="one per core, up to 8"),
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler to use instead of local workers.")
    ] = None,
    public_url: Annotated[
        str | None, Option(callback=validate_public_url, help="The URL at which clients reach the server.")
    ] = None,
    idle_seconds: Annotated[float, Option(min=1, help="Idle time after which a run is released.")] = 1800,
    lessons_dir: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="A directory of custom lessons.")
    ] = None,
    open_to_all: Annotated[bool, Option("--open-to-all", help="Open the labs without joining.")] = False,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the page.")] = False,
) -> None:
    """A neural-network playground for a whole course and a whole class."""
    if context.invoked_subcommand:
        context.obj = data_dir
        return
    settings = Settings(host, port, data_dir, public_url, idle_seconds, lessons_dir, open_to_all)
    try:
        context.call_on_close(lock_data_dir(data_dir, settings.local_url).release)
    except StorageError as error:
        exit_with_error(error)
    if (open_file_limit := raise_open_file_limit()) < MIN_OPEN_FILE_LIMIT:
        capacity_hint = f"about {open_file_limit // 5} students. For more, raise the hard limit (ulimit -Hn)."
        typer.echo(
            f"The system allows {open_file_limit} open files, which is enough for {capacity_hint}", err=True
        )
    try:
        server_socket = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        exit_with_error(
            f"Cannot listen on {settings.local_url}: {error.strerror}. Try another --port or --host."
        )
    environment_key = get_environment_key()
    try:
        database = Database(data_dir)
        existing_key = environment_key or read_key(data_dir)
        secret = existing_key or generate_key(data_dir)
    except StorageError as error:
        exit_with_error(error)
    teacher_key = TeacherKey(secret)
    # Uvicorn shuts down gracefully and then re-raises the signal, which by default gives a nonzero exit
    # status.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    pool = connect_to_cluster(cluster) if cluster else ProcessPool(workers)
    spare_pool = None if cluster else ProcessPool(SPARE_WORKER_COUNT)

    import uvicorn

    from .server import create_app

    config = uvicorn.Config(
        create_app(settings, pool, database, teacher_key, spare_pool),
        log_level="warning",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # compression would use more CPU than training
        timeout_graceful_shutdown=2,
    )
    typer.echo(f"glassnet is at {settings.local_url} (Ctrl-C stops it)")
    typer.echo(f"To teach, sign in at {settings.public_url or settings.local_url}/teach")
    if environment_key:
        typer.echo("The teacher's key is GLASSNET_TEACHER_KEY.")
    elif not existing_key or sys.stdout.isatty():  # keep the key out of logs, which others may read later
        typer.echo(f"Teacher key: {secret}")
    else:
        key_command = shlex.join([sys.argv[0], "key", "--data-dir", str(data_dir.absolute())])
        typer.echo(f"To see the teacher's key, run: {key_command}")
    if len(secret) < 12:
        typer.echo("That key is short enough to guess. Choose one of 12 characters or more.", err=True)
    if not no_browser:
        sign_in_url = f"{settings.local_url}/enter/{teacher_key.issue_ticket()}"
        Thread(target=webbrowser.open, args=[sign_in_url], daemon=True).start()
    configure_garbage_collector()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([server_socket])


@cli_app.command()
def backup(
    context: typer.Context,
    target: Annotated[Path, Argument(help="The file to create.")],
    data_dir: Annotated[Path | None, Option(help="The server's data directory.", show_envvar=False)] = None,
) -> None:
    """Copy all rooms, grades, experiments and uploads into one file, even while the server runs."""
    try:
        create_backup(data_dir or context.obj, target)
    except StorageError as error:
        exit_with_error(error)
    typer.echo(f"Saved {target}. To restore it, put it in an empty data directory as {DATABASE_FILE_NAME}.")


@cli_app.command("key")
def show_key(
    context: typer.Context,
    data_dir: Annotated[Path | None, Option(help="The server's data directory.", show_envvar=False)] = None,
) -> None:
    """Print the teacher's key."""
    data_dir = data_dir or context.obj
    try:
        key = get_environment_key() or read_key(data_dir)
    except StorageError as error:
        exit_with_error(error)
    if not key:
        exit_with_error(f"There is no key in {data_dir}. Start the server once, or give its own --data-dir.")
    typer.echo(key)


def main() -> None:
    cli_app()
