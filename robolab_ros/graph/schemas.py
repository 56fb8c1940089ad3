"""Prints one JSON Schema of every document, from which the page's TypeScript is generated."""

import json
from typing import Any

from pydantic import BaseModel, create_model

from robolab_ros.graph.demos import demo_names, load_demo
from robolab_ros.graph.documents import Schema
from robolab_ros.graph.replaying import REPLAY_STATUS
from robolab_ros.graph.viewing import BRIDGE_STATUS
from robolab_ros.records import PlainSchema


def documents_schema() -> Schema:
    """An object with a field for each document's topic."""
    topics = [topic for name in demo_names() for topic in load_demo(name).all_topics]
    topics.append(REPLAY_STATUS)
    documents = {topic.name: topic.document for topic in topics} | {"/bridge/status": BRIDGE_STATUS}
    fields: dict[str, Any] = {name: each.model for name, each in documents.items() if each}
    model: type[BaseModel] = create_model("Documents", **fields)
    return model.model_json_schema(schema_generator=PlainSchema)


if __name__ == "__main__":
    print(json.dumps(documents_schema()))
