"""One description for colcon and for pip."""

from setuptools import find_packages, setup

setup(
    name="robolab_ros",
    version="0.1.0",
    packages=find_packages(include=["robolab_ros*"]),
    entry_points={"console_scripts": ["robolab = robolab_ros.cli.main:main"]},
)
