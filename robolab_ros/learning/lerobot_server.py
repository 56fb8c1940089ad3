"""Runs a LeRobot checkpoint for the lab, under LeRobot's own Python. It imports nothing of the lab's.

Standard input and output carry one JSON value a line. The first line out gives the shapes of the inputs. Then
`null` starts an episode, and an observation, with each array as base64, is answered by an action.
"""

import base64
import json
import os
import sys


def serve(checkpoint: str) -> None:
    # Libraries print, and must not do so among the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    import numpy as np
    import torch
    from lerobot.configs.policies import PreTrainedConfig
    from lerobot.policies.factory import get_policy_class, make_pre_post_processors

    config = PreTrainedConfig.from_pretrained(checkpoint)
    policy = get_policy_class(config.type).from_pretrained(checkpoint, config=config)
    device = {"device_processor": {"device": str(config.device)}}
    before, after = make_pre_post_processors(config, checkpoint, preprocessor_overrides=device)
    print(json.dumps({key: each.shape for key, each in config.input_features.items()}), file=answers)
    for line in sys.stdin:
        if (request := json.loads(line)) is None:
            # A policy that samples then gives the same episode twice.
            torch.manual_seed(0)
            policy.reset()
            continue
        batch = {"task": request.pop("task")}
        for key, (kind, shape, data) in request.items():
            values = torch.tensor(np.frombuffer(base64.b64decode(data), kind).reshape(shape))
            batch[key] = (values.permute(2, 0, 1) / 255 if values.ndim == 3 else values)[None]
        with torch.inference_mode():
            print(json.dumps(after(policy.select_action(before(batch)))[0].tolist()), file=answers)


if __name__ == "__main__":
    serve(sys.argv[1])
