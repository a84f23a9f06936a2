"""Deletion works on a full disk, frees the space and leaves no copy of the data."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.helpers.classroom_client import AUTH_FLAGS, HTTP_CLIENT, ApiClient, Room
from tests.helpers.server import TEACHER_KEY

MEGABYTE = 2**20


def save_experiment(client, name, text):
    return client.create("/api/experiments", {"name": name, "setup": {"notes": text}})["id"]


def read_data_dir(server):
    return b"".join(path.read_bytes() for path in server.data_dir.iterdir())


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", tmp_path]).returncode:
        pytest.skip("Mounting a small file system needs root on Linux")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill_disk(directory):
    with suppress(OSError), (directory / "filler").open("ab", buffering=0) as file:
        while file.write(os.urandom(4096)):
            pass


@pytest.mark.parametrize("size", [100, 3 * MEGABYTE])
@pytest.mark.parametrize("is_replaced", [False, True], ids=["deleted", "replaced"])
def test_removed_experiment_is_erased_and_frees_disk_space(room, size, is_replaced):
    student, secret = room.join(), os.urandom(10).hex()
    size_before = len(read_data_dir(room.server))
    experiment_id = save_experiment(student, "Private", secret * (size // 20))
    save_experiment(student, "Kept", "stored after it")
    assert secret.encode() in read_data_dir(room.server)
    if is_replaced:
        save_experiment(student, "Private", "")
    else:
        student.delete(f"/api/experiments/{experiment_id}")
    assert secret.encode() not in read_data_dir(room.server)
    assert len(read_data_dir(room.server)) < size_before + MEGABYTE // 4


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It mounts a tmpfs")
@pytest.mark.parametrize("should_restart", [False, True])
def test_deleting_frees_space_on_full_disk(small_disk, start_server, should_restart):
    server = start_server(*AUTH_FLAGS, data_dir=small_disk / "data")
    room, other_room = Room(server), Room(server)
    student = room.join()
    for name in "ab":
        save_experiment(student, name, "x" * 7 * MEGABYTE)
    other_token = other_room.join().secret
    save_experiment(ApiClient(server, other_token), "Kept", "y" * MEGABYTE)
    if should_restart:
        server.stop()
        fill_disk(small_disk)
        server = start_server(*AUTH_FLAGS, data_dir=small_disk / "data")
    fill_disk(small_disk)

    teacher, large_experiment = (
        ApiClient(server, TEACHER_KEY),
        {"name": "New", "setup": {"notes": "z" * 15 * MEGABYTE}},
    )
    assert teacher.get_status("POST", "/api/experiments", large_experiment) == 507
    fill_disk(small_disk)
    teacher.delete(room.path)
    save_experiment(teacher, "New", "z" * 4 * MEGABYTE)
    [listing] = ApiClient(server, other_token).get("/api/experiments")
    assert (
        ApiClient(server, other_token).get(f"/api/experiments/{listing['id']}")["setup"]["notes"]
        == "y" * MEGABYTE
    )


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit another process's files")
def test_upload_that_cannot_be_spooled_reports_full_disk(start_server):
    server = start_server()
    process = psutil.Process(server.process.pid)
    process.rlimit(psutil.RLIMIT_FSIZE, (MEGABYTE, process.rlimit(psutil.RLIMIT_FSIZE)[1]))
    response = HTTP_CLIENT.post(f"{server.url}/api/datasets", content=b"1,2\n" * MEGABYTE)
    assert (response.status_code, "disk is full" in response.text) == (507, True)
