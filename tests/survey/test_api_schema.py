import subprocess
import sys

from django.core.management import call_command

from survey.services.people import accounts

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_the_description_is_valid_and_raises_no_warning(db, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/staff/films/" in (tmp_path / "schema.yaml").read_text()


def test_generated_requests_get_no_5xx_and_only_described_answers(
    live_server, transactional_db, films, tmp_path
):
    """As an admin, who reaches every endpoint."""
    token = accounts.issue_token(accounts.add_user("admin", admin=True))
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{live_server.url}/api/v1/schema/?format=json",
    ]
    command += ["--header", f"Authorization: Token {token}", "--checks", CHECKS, "--phases", "fuzzing"]
    command += ["--seed", "1", "--max-examples", "2", "--generation-database", "none", "--no-shrink"]
    command += ["--suppress-health-check", "all", "--exclude-operation-id", "tokens_destroy"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "passed" in run.stdout, run.stdout
