"""Carries out a Dockerfile's instructions in a folder, with the system's Python in place of the base image."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from string import Template

IMAGE_PATHS = re.compile(r"(?<![\w/.])(?=/(?:src|opt)\b)")


def instructions(dockerfile):
    lines = dockerfile.read_text().replace("\\\n", " ").splitlines()
    return [line.split(maxsplit=1) for line in lines if line and not line.startswith("#")]


def copy_build_context(project, context):
    """Copy what `.dockerignore`, a list of exceptions to `*`, lets through."""
    rules = (project / ".dockerignore").read_text().split()
    assert rules[0] == "*"
    admitted = {rule[1:] for rule in rules if rule.startswith("!")}

    def ignored(folder, names):
        return set(names) - admitted if Path(folder) == project else {"__pycache__"}

    shutil.copytree(project, context, symlinks=True, ignore=ignored)


def as_user(user):
    """Options for `subprocess`. Anyone but root already is an unprivileged user."""
    return {"user": user, "group": user, "extra_groups": []} if os.geteuid() == 0 else {}


class Replay:
    BUILDER = 65534

    def __init__(self, project, folder):
        self.context, self.root = folder / "context", folder / "root"
        self.user, self.command, self.health_check = 0, None, None
        copy_build_context(project, self.context)
        for name, argument in instructions(project / "Dockerfile"):
            getattr(self, f"_{name.lower()}")(IMAGE_PATHS.sub(str(self.root), argument))

    def _from(self, _image):
        # Every stage is built at the same path, as a virtual environment cannot be moved.
        if self.root.exists():
            self.root.rename(self.root.with_name("build"))
        self.root.mkdir(parents=True)
        self.workdir = self.root
        self.env = {"PATH": os.defpath, "HOME": str(self.root)}

    def _workdir(self, path):
        self.workdir = Path(path)
        self.workdir.mkdir(parents=True)

    def _copy(self, argument):
        *options, source, target = argument.split()
        if options == ["--from=build"]:
            origin = self.root.with_name("build") / Path(source).relative_to(self.root)
        else:
            origin = self.context / source
        destination = self.workdir / target
        if origin.is_dir():
            shutil.copytree(origin, destination, symlinks=True, dirs_exist_ok=True)
        else:
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(origin, destination)

    def _run(self, script):
        subprocess.run(["chmod", "-R", "a+rwX", self.root], check=True)
        subprocess.run(
            script, shell=True, check=True, cwd=self.workdir, env=os.environ | self.env, **as_user(self.BUILDER)
        )

    def _env(self, assignments):
        self.env |= dict(pair.split("=") for pair in Template(assignments).substitute(self.env).split())

    def _user(self, user_and_group):
        self.user = int(user_and_group.split(":")[0])

    def _expose(self, port):
        self.port = port

    def _healthcheck(self, argument):
        self.health_check = json.loads(argument.split(" CMD ")[1])

    def _cmd(self, words):
        self.command = json.loads(words)
