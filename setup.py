"""One description for colcon and for pip."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

NAME = "robolab_ros"
HERE = Path(__file__).resolve().parent
DATA_FOLDERS = ("config", "fixtures", "launch", "urdf")


class BuildWithData(build_py):
    """Puts the data folders and the built page inside the package, where `paths.py` looks for them."""

    def run(self) -> None:
        super().run()
        if getattr(self, "editable_mode", False):
            build_page(HERE / NAME / "web_dist")
            return
        package = Path(self.build_lib, NAME).resolve()
        shutil.rmtree(package / "share", ignore_errors=True)
        for folder in DATA_FOLDERS:
            litter = shutil.ignore_patterns("__pycache__")
            shutil.copytree(HERE / folder, package / "share" / folder, ignore=litter)
        build_page(package / "web_dist")

    def get_outputs(self, include_bytecode: bool = True) -> list[str]:
        added = [Path(self.build_lib, NAME, folder).rglob("*") for folder in ("share", "web_dist")]
        files = [str(path) for paths in added for path in paths if path.is_file()]
        return [*super().get_outputs(include_bytecode), *files]


def build_page(destination: Path) -> None:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            source = HERE / "web"
            if not (source / "node_modules" / ".package-lock.json").exists():
                # In a copy, so that a build leaves nothing in a colcon workspace's sources.
                source = shutil.copytree(source, Path(scratch, "web"))
                install = ["npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
                subprocess.run(install, cwd=source, check=True)
            environment = {**os.environ, "ROBOLAB_WEB_DIR": str(destination)}
            subprocess.run(["node", "build.js"], cwd=source, env=environment, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        print(
            f"warning: the 3D page and the piano samples are left out, because they need npm and Node.js 18 "
            f"or later ({error}). Everything else works, with Foxglove or RViz and a synthesised tone.",
            file=sys.stderr,
        )


def share(folder: str) -> tuple[str, list[str]]:
    files = sorted(f"{folder}/{path.name}" for path in (HERE / folder).iterdir() if path.is_file())
    return f"share/{NAME}/{folder}", files


setup(
    name=NAME,
    version=re.findall(r'__version__ = "(.+)"', (HERE / NAME / "__init__.py").read_text("utf-8"))[0],
    description="A ROS 2 robotics lab in which every outcome comes from physics.",
    license="Apache-2.0",
    license_files=["LICENSE", "NOTICE"],
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"], "": ["*.pyi"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *map(share, ["config", "launch", "launch/examples", "urdf"]),
        # For `ros2 run`. As console scripts, pip would put them in bin/, where `bridge` is a system command.
        (f"lib/{NAME}", [f"resource/run/{path.name}" for path in sorted((HERE / "resource/run").iterdir())]),
    ],
    install_requires=[
        "anthropic>=2.25,<3",
        "beautifulsoup4>=4.13",
        "filelock>=3",
        "foxglove-websocket==0.1.4",
        "lazy-loader>=0.4",
        "llvmlite",
        "matplotlib>=3.6",
        "mcap>=1.6",
        "mido>=1.3",
        # The engine and its renderer: the `mujoco` package adds viewers.
        "mujoco-core>=4.2,<5",
        "numba>=0.61",
        "numpy>=1.26",
        "pillow>=10",
        "platformdirs>=2.5",
        "psutil>=5.9",
        "pybullet>=3.2.7",
        "pydantic>=2.12",
        "pydantic-core",
        "pyopengl>=3.1.7",
        "pyyaml>=6",
        "rosbags>=0.11,<0.12",
        "scipy>=1.11",
        "sounddevice>=0.4.6",
        "soundfile>=0.12",
        "typing-extensions>=4.12",
        # foxglove-websocket stands on the legacy API, which a later release may remove.
        "websockets>=13,<18",
        "zstandard>=0.22",
    ],
    extras_require={
        # Never required: beside a ROS install, these would shadow it.
        "ros": ["ros-rclpy[fastrtps]>=9.1.2,<10", "ros-common-interfaces>=5.5,<6"],
        "ros-jazzy": ["ros-jazzy-rclpy[fastrtps]>=7.1.6,<8", "ros-jazzy-common-interfaces>=5.3.6,<5.4"],
        # MediaPipe's later releases send telemetry, with no way to turn it off.
        # OpenCV is left to MediaPipe, because two packages that provide cv2 would clash.
        "vision": ["mediapipe==0.10.33", "pi-heif>=1"],
        "voice": [
            "faster-whisper>=1.2,<2",
            "av",
            "ctranslate2",
            "huggingface_hub",
            "safetensors",
            "tokenizers",
        ],
        "robots": [
            "example-robot-data>=6,<7",
            "fast-simplification>=0.1.12",
            "pycollada>=0.8",
            "trimesh>=4.6",
            "xacro>=2.1.1,<3",
        ],
        "learn": [
            "av",
            "gymnasium>=1.1,<2",
            "joblib>=1.5",
            "pyarrow>=15",
            "tqdm>=4.66",
        ],
        "dask": ["distributed"],
        "sheet": ["lxml>=5"],
        "midi": ["python-rtmidi>=1.5,<2"],
        # ShadowPianist reads two private attributes of the task, so the release is fixed.
        "robopianist": ["mujoco>=4.2,<5", "robopianist==1.0.10"],
        "mcp": ["anyio", "mcp>=2.4,<3"],
        "test": ["hypothesis", "mir_eval", "partitura>=1.7,<2", "piper-tts", "pytest<9", "pytest-xdist"],
        "lint": ["griffe", "import-linter", "mypy", "ruff", "types-lxml", "types-psutil", "types-PyYAML"],
    },
    entry_points={"console_scripts": [f"robolab = {NAME}.cli.main:main"]},
    cmdclass={"build_py": BuildWithData},
)
