"""URDFs of things that open, each written in another way. All face along x, and no name says what it is."""

import math

from robolab_ros.models import ObjectSpec, WorldSpec

ALONG_X = f"0 {math.pi / 2} 0"


def solid(geometry, xyz, rpy="0 0 0"):
    shape = f'<origin xyz="{" ".join(map(str, xyz))}" rpy="{rpy}"/><geometry>{geometry}</geometry>'
    return f"<visual>{shape}</visual><collision>{shape}</collision>"


def box(*spans):
    size = " ".join(f"{high - low:g}" for low, high in spans)
    return solid(f'<box size="{size}"/>', [(low + high) / 2 for low, high in spans])


def rod(radius, length, xyz, rpy="0 0 0"):
    return solid(f'<cylinder radius="{radius}" length="{length}"/>', xyz, rpy)


def shell(x, y, z, wall, without):
    """The faces of a box, but for one such as "+x"."""
    spans, boards = {"x": x, "y": y, "z": z}, ""
    for axis, (low, high) in spans.items():
        for sign, span in (("-", (low, low + wall)), ("+", (high - wall, high))):
            boards += box(*(spans | {axis: span}).values()) * (sign + axis != without)
    return boards


def joint(
    name, kind, parent, child, xyz="0 0 0", axis="1 0 0", stops=None, rpy="0 0 0", damping=0, friction=0
):
    limit = f'<limit lower="{stops[0]}" upper="{stops[1]}" effort="10" velocity="1"/>' if stops else ""
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>{limit}'
        f'<dynamics damping="{damping}" friction="{friction}"/></joint>'
    )


def robot(joints, **links):
    elements = "".join(f'<link name="{name}">{parts}</link>' for name, parts in links.items())
    return f'<robot name="thing">{elements}{"".join(joints)}</robot>'


def two_drawers():
    """One above the other, each with a knob that is a link of its own. The file fixes it to the world."""
    tray = shell((-0.14, 0.008), (-0.08, 0.08), (0, 0.06), 0.006, "+z")
    knob = rod(0.005, 0.02, (0.01, 0, 0), ALONG_X) + solid('<sphere radius="0.013"/>', (0.028, 0, 0))
    case = shell((-0.16, 0), (-0.092, 0.092), (0, 0.19), 0.01, "+x")
    joints = [joint("bolt", "fixed", "world", "a")]
    for name, z in (("b", 0.04), ("c", 0.115)):
        joints += [
            joint(f"{name}_rail", "prismatic", "a", name, f"0 0 {z}", stops=(0, 0.11), damping=3, friction=2),
            joint(f"{name}_screw", "fixed", name, f"{name}_2", "0.008 0 0.03"),
        ]
    return robot(joints, world="", a=case, b=tray, b_2=knob, c=tray, c_2=knob)


def door(damping=0.02, friction=0.03):
    """Hinged at one side, with an upright bar. It opens towards its lower limit."""
    leaf = box((0, 0.01), (0, 0.18), (0.01, 0.2)) + rod(0.006, 0.11, (0.045, 0.15, 0.13))
    leaf += "".join(rod(0.005, 0.036, (0.027, 0.15, z), ALONG_X) for z in (0.085, 0.175))
    hinge = joint(
        "j", "revolute", "a", "b", "0.001 -0.09 0", "0 0 1", (-1.5, 0), damping=damping, friction=friction
    )
    return robot([hinge], a=shell((-0.14, 0), (-0.09, 0.09), (0, 0.2), 0.008, "+x"), b=leaf)


def lid(damping=0.01, friction=0.0):
    """Hinged at the back, in a frame that is turned, with a knob on top. It stays open only past upright."""
    top = box((-0.07, 0.07), (-0.12, 0), (0, 0.008)) + rod(0.011, 0.03, (0, -0.095, 0.023))
    turned = f"0 0 {math.pi / 2}"
    hinge = joint("j", "revolute", "a", "b", "-0.06 0 0.071", "-1 0 0", (0, 1.9), turned, damping, friction)
    return robot([hinge], a=shell((-0.06, 0.06), (-0.07, 0.07), (0, 0.07), 0.006, "+z"), b=top)


def drawn_open():
    """A drawer with a flat tab, modelled open, so that it closes at its lower limit."""
    tray = shell((-0.04, 0.105), (-0.06, 0.06), (0.03, 0.08), 0.005, "+z")
    tab = box((0.105, 0.14), (-0.02, 0.02), (0.06, 0.068))
    slide = joint("j", "prismatic", "a", "b", stops=(-0.1, 0), damping=1, friction=0.5)
    return robot([slide], a=shell((-0.16, 0), (-0.072, 0.072), (0, 0.1), 0.01, "+x"), b=tray + tab)


def furnished(folder, urdf, others=None, **fields):
    """A world with that URDF as `thing`."""
    (path := folder / "thing.urdf").write_text(urdf)
    thing = {"shape": "urdf", "file": path, "position_m": (-0.28, 0.0), "fixed": True} | fields
    return WorldSpec(objects={"thing": ObjectSpec(**thing), **(others or {})})
