from .demo import Demo, Timing
from .demos import load_demo
from .documents import Document, Record
from .scene import scene_from_markers
from .specs import NodeSpec, Parameter, Plugin, Service, Topic, document_topic

__all__ = [
    "Demo",
    "Document",
    "NodeSpec",
    "Parameter",
    "Plugin",
    "Record",
    "Service",
    "Timing",
    "Topic",
    "document_topic",
    "load_demo",
    "scene_from_markers",
]
