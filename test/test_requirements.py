"""Every library that the package imports is one that setup.py asks for."""

import ast
import re
import sys
from importlib.metadata import packages_distributions

# ROS comes from package.xml. cv2 comes with MediaPipe, and a second package that provides it would clash.
# One script runs in LeRobot's own environment, and imports that and torch.
_ELSEWHERE = re.compile(r"robolab_ros|rclpy|launch(_ros)?|\w+_(msgs|srvs|interfaces)|cv2|lerobot|torch")


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def test_each_import_is_listed(repository):
    imported = set()
    for path in (repository / "robolab_ros").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names=names):
                    imported |= {alias.name for alias in names}
                case ast.ImportFrom(module=name, level=0):
                    imported.add(name)
                case ast.Call(func=ast.Name(id="speech_library"), args=[ast.Constant(value=name)]):
                    imported.add(name)
    tops = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    listed = {
        canonical(name) for name in re.findall(r'"([\w-]+)["<>=\[]', (repository / "setup.py").read_text())
    }
    providers = packages_distributions()
    unlisted = {top for top in tops if listed.isdisjoint(map(canonical, providers.get(top, [top])))}
    assert {top for top in unlisted if not _ELSEWHERE.fullmatch(top)} == set()
