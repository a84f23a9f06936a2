import subprocess

import yaml
from typer.main import get_command

from glassnet.app.cli import cli_app
from tests.helpers.server import GLASSNET_EXECUTABLE, ROOT

COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())
CLI_OPTIONS = get_command(cli_app).params


def test_compose_file_matches_schema():
    checker = GLASSNET_EXECUTABLE.with_name("check-jsonschema")
    subprocess.run([checker, "--builtin-schema", "vendor.compose-spec", ROOT / "compose.yaml"], check=True)


def test_dask_services_require_cluster_profile_and_use_internal_network():
    dask_services = [service for name, service in COMPOSE["services"].items() if name != "glassnet"]
    assert dask_services
    for service in dask_services:
        assert service["profiles"] == ["cluster"]
        assert not {"ports", "network_mode"} & service.keys()
        assert all(COMPOSE["networks"][name]["internal"] for name in service["networks"])


def test_every_compose_environment_variable_is_read_by_cli():
    known_variables = {f"GLASSNET_{option.name.upper()}" for option in CLI_OPTIONS} | {"GLASSNET_TEACHER_KEY"}
    assert set(COMPOSE["services"]["glassnet"]["environment"]) <= known_variables


def test_teacher_guide_lists_every_flag():
    guide = (ROOT / "docs/teachers.md").read_text()
    assert [option.name for option in CLI_OPTIONS if f"| `{option.opts[0]}" not in guide] == []
