"""Builds the C# projects that tests run."""

import functools
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

CSHARP = Path(__file__).parents[2] / "plugin-csharp"
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


@functools.cache
def dotnet():
    """The `dotnet` of a .NET 10 SDK: on PATH, under DOTNET_ROOT, or where .ci/run installs it. Skips without one."""
    folders = [os.environ.get("PATH"), os.environ.get("DOTNET_ROOT"), USER_CACHE / "ymm4d-tools/lib/dotnet"]
    for found in (shutil.which("dotnet", path=folder) for folder in folders if folder):
        if found and any(Path(found).resolve().parent.glob("sdk/10.*")):
            return found
    return pytest.skip("no .NET 10 SDK on PATH or under DOTNET_ROOT, so the YMM4 stand-in cannot be built")


@functools.cache
def built(project, *properties, output=None):
    """A copy of a project's output folder, built once for each state of the sources. Paths are under plugin-csharp/."""
    copy = USER_CACHE / "ymm4d-test-builds" / f"{Path(project).name}-{_source_hash(properties)}"
    copy.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(copy.parent / "build.lock"):
        if not copy.exists():
            command = [dotnet(), "build", CSHARP / project, "-c", "Release", "--disable-build-servers", "-m:1"]
            command += [f"-p:{setting}" for setting in ("UseSharedCompilation=false", *properties)]
            environment = {**os.environ, "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1"}
            done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", errors="replace")
            assert done.returncode == 0, done.stdout + done.stderr
            folder = CSHARP / (output or f"{project}/bin/Release/net10.0")
            shutil.copytree(folder, copy.with_name("partial"), dirs_exist_ok=True).rename(copy)
    return copy


def _source_hash(properties):
    digest = hashlib.sha256(repr((Path(dotnet()).resolve(), properties)).encode())
    for path in sorted(CSHARP.rglob("*")):
        relative = path.relative_to(CSHARP)
        if path.suffix in {".cs", ".csproj", ".props"} and not {"bin", "obj"} & set(relative.parts):
            digest.update(relative.as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]
