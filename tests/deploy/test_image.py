"""What the Dockerfile installs."""

import subprocess

from tests.deploy.image import REPOSITORY, stages


def test_the_image_runs_as_a_numbered_user_who_is_not_root():
    assert dict(stages()[-1])["USER"] == "10001:10001"


def test_every_module_loads_with_only_what_the_image_holds(image, tmp_path):
    modules = [
        ".".join(file.relative_to(folder).with_suffix("").parts)
        for folder in (REPOSITORY / "shared", REPOSITORY / "services")
        for file in folder.rglob("[a-z]*.py")
    ]
    assert "hoopcast_cli.commands.train" in modules
    command = ["python", "-c", f"import {', '.join(modules)}"]
    subprocess.run(command, env=image.environment | {"HOME": str(tmp_path)}, cwd=tmp_path, check=True)
