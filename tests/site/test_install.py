"""The package as someone without the checkout gets it."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from django.urls import reverse
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.site.installation import CHECKOUT, Visitor, demo_logins

PACKAGES = ("recommender", "survey", "tagrec_site")
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the working tree, so that changes are tested before they are committed."""
    program = shutil.which("git") or pytest.skip("git is not installed")
    git = [program, "--git-dir", folder / "tagrec.git", "--work-tree", CHECKOUT]
    subprocess.run([program, "init", "--quiet", "--bare", folder / "tagrec.git"], check=True)
    subprocess.run([*git, "add", "."], check=True, cwd=CHECKOUT)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, *author, "commit", "--quiet", "-m", "Test"], check=True, cwd=CHECKOUT)
    return f"git+{(folder / 'tagrec.git').as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_when_installed_elsewhere(site, tmp_path, source):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python, libraries = home / "bin" / "python", next(home.glob("lib/*/site-packages"))
    # This lends the dependencies, but not the checkout: a lent folder's own .pth files are not read.
    (libraries / "lent.pth").write_text(sysconfig.get_path("purelib"))
    install = [python, "-m", "pip", "install", "--ignore-installed", *OFFLINE, source(tmp_path)]
    subprocess.run(install, check=True, cwd=tmp_path, env=site.env)
    where = [python, "-c", "from tagrec_site.paths import ASSETS; print(ASSETS)"]
    assets = Path(subprocess.check_output(where, cwd=tmp_path, env=site.env, text=True).strip())
    assert assets.is_relative_to(home.resolve())

    site.program = [home / "bin" / "tagrec"]
    demo = site.start("demo", "--port", 0)
    visitor = Visitor(demo.address)
    pages = visitor.log_in(reverse("login"), "admin", demo_logins(demo)["admin"]) + visitor.fetch("/admin/")
    files = set(re.findall(r'"/static/([^"#?]+)', pages))
    assert any((assets / "static" / name).exists() for name in files)
    assert all(visitor.fetch(f"/static/{name}") for name in files if name.endswith((".css", ".js")))
    assert visitor.recommended()


def names(requirements):
    lines = (line for line in requirements if not line.startswith("#"))
    return {canonicalize_name(Requirement(line).name) for line in lines}


def imported_packages():
    for path in (path for package in PACKAGES for path in (CHECKOUT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_we_import_is_a_declared_dependency():
    declared = names(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["als"])
    providers = packages_distributions()
    libraries = set(imported_packages()) - sys.stdlib_module_names - set(PACKAGES)
    assert {name for name in libraries if not names(providers.get(name, [])) & declared} == set()


def test_every_dependency_is_pinned():
    wanted = names(PROJECT["dependencies"]).union(*map(names, PROJECT["optional-dependencies"].values()))
    assert wanted - names((CHECKOUT / "constraints.txt").read_text().splitlines()) == set()
