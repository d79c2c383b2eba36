"""Requests generated from the OpenAPI description, valid and not, never crash the server."""

import subprocess

from tests.processes import RESLICE


def test_schemathesis_finds_no_server_error_and_no_undeclared_reply(server_url, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--seed", "1", "--max-examples", "15", "--phases", "examples,fuzzing"]
    command = [RESLICE.with_name("schemathesis"), "run", f"{server_url}/openapi.json", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
