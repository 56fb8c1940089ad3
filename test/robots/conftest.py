import pytest


@pytest.fixture(scope="session")
def cells(tmp_path_factory):
    """Our own arms, by their number of axes: with a swinging jaw, with no gripper, and with fingers."""
    from harness import urdfs
    from robolab_ros.robots import load_robot

    folder = tmp_path_factory.mktemp("arms")
    grippers = {5: urdfs.swinging_jaw, 6: None, 7: urdfs.sliding_fingers}
    return {
        axes: load_robot(urdfs.save(folder / f"{axes}.urdf", urdfs.arm(axes, gripper)), 2 if axes == 6 else 1)
        for axes, gripper in grippers.items()
    }
