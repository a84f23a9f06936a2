"""Helpers for subprocesses that a test starts and must terminate."""

import socket
import subprocess
from contextlib import contextmanager

from tests.helpers.server import TIMEOUT_SECONDS


@contextmanager
def run_process(*command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(TIMEOUT_SECONDS)
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as client_socket:
        return client_socket.connect_ex(("127.0.0.1", port)) == 0
