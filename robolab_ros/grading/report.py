"""The results of `robolab grade`, as JSON and as JUnit XML."""

from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from robolab_ros.records import Record
from robolab_ros.tasks import Grade


class SeedResult(Grade):
    """One graded episode."""

    seed: int
    output: str
    """The last lines that the command printed."""
    bag: str = ""


class GradeReport(Record):
    """What `robolab grade --report` writes."""

    version: Literal[1] = 1
    task: str
    robot: str
    engine: str
    command: list[str]
    episodes: int
    successes: int
    results: list[SeedResult]

    def junit(self) -> str:
        """Each episode is a test case, and takes its simulated time."""
        counts = {"tests": str(self.episodes), "failures": str(self.episodes - self.successes), "errors": "0"}
        suite = SubElement(suites := Element("testsuites"), "testsuite", counts, name=self.task)
        for result in self.results:
            name, time = f"seed {result.seed}", f"{result.time_s:.3f}"
            case = SubElement(suite, "testcase", classname=self.task, name=name, time=time)
            if not result.success:
                SubElement(case, "failure", message=result.reason).text = str(result)
            SubElement(case, "system-out").text = result.output
        indent(suites)
        return tostring(suites, encoding="unicode", xml_declaration=True) + "\n"
