"""Downloads the programs behind the local servers, once, into a cache folder."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from hoopcast.blocking import run_blocking
from hoopcast.errors import HoopcastError
from hoopcast.servers.home import locked

POSTGRES_VERSION = "18"
JAVA_VERSION = "21"
KAFKA_VERSION = "4.3.1"


def postgres_programs() -> Path:
    return conda_programs("postgresql", POSTGRES_VERSION)


def java() -> Path:
    return conda_programs("openjdk", JAVA_VERSION) / "java"


def kafka_jars() -> Path:
    return installed(f"kafka-{KAFKA_VERSION}", "Maven Central", _fetch_kafka)


def conda_programs(package: str, version: str) -> Path:
    fetch = partial(_fetch_conda, f"{package}={version}")
    return installed(f"{package}-{version}", "conda-forge", fetch) / "bin"


def cache_folder() -> Path:
    # Root runs Postgres as another user, who cannot read root's home.
    return (platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_cache_path)("hoopcast")


def installed(name: str, source: str, fetch: Callable[[Path, Path], None]) -> Path:
    """Give the folder that `fetch(folder, scratch)` fills, which counts only once it is whole."""
    folder = cache_folder() / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.with_name(f"{name}.lock")):
            if not complete.exists():
                print(f"Downloading {name} from {source}, once, into {folder.parent}", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                with TemporaryDirectory(dir=folder) as scratch:
                    fetch(folder, Path(scratch))
                subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
                folder.parent.chmod(0o755)
                complete.touch()
    except Exception as error:  # The two package clients share no narrower type.
        raise HoopcastError(
            f"could not install {name} from {source} into {folder.parent}: {error}\n"
            "Check the network connection, HTTPS_PROXY and the free disk space, and try again; or name "
            "servers of your own in HOOPCAST_KAFKA_BROKERS and HOOPCAST_POSTGRES_DSN."
        ) from None
    return folder


def _fetch_conda(spec: str, folder: Path, scratch: Path) -> None:
    import rattler

    async def install() -> None:
        packages = await rattler.solve(
            ["conda-forge"],
            [spec],
            gateway=rattler.Gateway(cache_dir=scratch / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, folder, cache_dir=scratch, show_progress=sys.stderr.isatty())

    run_blocking(install())


def _fetch_kafka(folder: Path, scratch: Path) -> None:
    from jgo.env import EnvironmentBuilder
    from jgo.maven import MavenContext

    builder = EnvironmentBuilder(context=MavenContext(repo_cache=scratch / "maven"), cache_dir=scratch)
    artifacts = f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}+org.slf4j:slf4j-simple:1.7.36"
    for jar in builder.from_endpoint(artifacts).all_jars:
        shutil.copy(jar, folder)
