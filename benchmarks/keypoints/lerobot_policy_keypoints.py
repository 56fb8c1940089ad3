"""`--policy.type=keypoints`: a plug-in for LeRobot, small enough to learn from pictures on one core.

Each camera has three convolutions and a spatial softmax (Levine and others, 2016), which gives the positions
of a few points in the picture, and a number for how it looks at each. With the joints they go through three
layers, to the next `chunk_size` actions. An action is learnt as its difference from the present joints, by
the mean absolute error. So is the episode's last action, which teaches the cameras most, because it does not
depend on the pace of whoever showed it.
"""

from dataclasses import dataclass, field

import torch
from lerobot.configs.policies import PreTrainedConfig
from lerobot.configs.types import NormalizationMode
from lerobot.optim.optimizers import AdamWConfig
from lerobot.optim.schedulers import CosineDecayWithWarmupSchedulerConfig
from lerobot.policies.act.modeling_act import ACTTemporalEnsembler
from lerobot.policies.pretrained import PreTrainedPolicy
from lerobot.processor import make_default_pre_post_processors
from torch import Tensor, nn

POINTS, WIDTH = 16, 256
# LeRobot gives an episode's last action for any frame past its end.
PAST_THE_END = 10_000


@PreTrainedConfig.register_subclass("keypoints")
@dataclass
class KeypointsConfig(PreTrainedConfig):
    chunk_size: int = 8
    temporal_ensemble_coeff: float = -0.3
    """As ACT's. Below 0, an action follows the newer chunks more."""
    halved: list[str] = field(default_factory=lambda: ["observation.images.scene"])
    """The cameras that only show roughly where to go, for which half the size is enough."""
    is_blind: bool = False
    """Whether it is shown black pictures, to find out what it owes to the real ones."""
    normalization_mapping: dict[str, NormalizationMode] = field(
        default_factory=lambda: dict.fromkeys(("STATE", "ACTION"), NormalizationMode.MEAN_STD)
    )

    observation_delta_indices = reward_delta_indices = None

    @property
    def action_delta_indices(self) -> list[int]:
        return [*range(self.chunk_size), PAST_THE_END]

    def get_optimizer_preset(self) -> AdamWConfig:
        return AdamWConfig(lr=2e-3, weight_decay=0.05)

    def get_scheduler_preset(self) -> CosineDecayWithWarmupSchedulerConfig:
        # LeRobot shortens both spans in proportion, to end with the training.
        return CosineDecayWithWarmupSchedulerConfig(30_000, 1_000_000, 2e-3, 1e-5)

    def validate_features(self) -> None:
        if not self.image_features or self.robot_state_feature.shape != self.action_feature.shape:
            raise ValueError("keypoints needs a camera, and actions that are positions of the joints")


class Keypoints(nn.Sequential):
    def __init__(self) -> None:
        first, second = nn.Conv2d(3, 16, 4, 2, 1), nn.Conv2d(16, 32, 4, 2, 1)
        super().__init__(first, nn.ReLU(True), second, nn.ReLU(True), nn.Conv2d(32, 2 * POINTS, 3, 1, 1))

    def forward(self, pictures: Tensor) -> Tensor:
        """Each point's row, column and look. In training, each picture is tinted a little."""
        count, gains = len(pictures), 1.0
        if self.training:
            gains = (0.8 + 0.4 * torch.rand(count, 1, 1, 1)) * (0.92 + 0.16 * torch.rand(count, 3, 1, 1))
        pictures = (4 * gains * pictures).sub_(2).contiguous(memory_format=torch.channels_last)
        # Where a processor has bfloat16, it halves the time.
        with torch.autocast("cpu", enabled=self.training and torch.cpu._is_avx512_bf16_supported()):
            maps = super().forward(pictures)
        grid = torch.cartesian_prod(*(torch.linspace(-2, 2, side) for side in maps.shape[2:]))
        scores, looks = maps.flatten(2).contiguous().float().chunk(2, 1)
        shares = (4 * scores).softmax(2)
        return torch.cat([(shares @ grid).flatten(1), (shares * looks).sum(2)], 1)


class KeypointsPolicy(PreTrainedPolicy):
    config_class, name = KeypointsConfig, "keypoints"

    def __init__(self, config: KeypointsConfig, **_: object) -> None:
        super().__init__(config)
        config.validate_features()
        (joints,), cameras = config.action_feature.shape, len(config.image_features)
        self.cameras = nn.ModuleList(Keypoints() for _ in range(cameras))
        widths = (3 * POINTS * cameras + joints, WIDTH, WIDTH, WIDTH)
        hidden = [each for layer in map(nn.Linear, widths, widths[1:]) for each in (layer, nn.ReLU())]
        self.layers = nn.Sequential(*hidden, nn.Linear(WIDTH, (config.chunk_size + 1) * joints))
        # The further ahead an action is, the more it differs from the joints.
        self.spreads = torch.linspace(0.2, 0.8, config.chunk_size + 1)[:, None]
        self.ensembler = ACTTemporalEnsembler(config.temporal_ensemble_coeff, config.chunk_size)

    def get_optim_params(self):
        return self.parameters()

    def reset(self) -> None:
        self.ensembler.reset()

    def predict_action_chunk(self, batch: dict[str, Tensor]) -> Tensor:
        return self._actions(batch)[:, :-1]

    def select_action(self, batch: dict[str, Tensor]) -> Tensor:
        return self.ensembler.update(self.predict_action_chunk(batch))

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, dict[str, float]]:
        errors = ((self._actions(batch) - batch["action"]) / self.spreads).abs()
        last = errors[:, -1].mean()
        return errors[:, :-1].mean() + last, {"last": last.item()}

    def _actions(self, batch: dict[str, Tensor]) -> Tensor:
        state, points = batch["observation.state"], []
        for camera, key in zip(self.cameras, self.config.image_features, strict=True):
            pictures = nn.functional.avg_pool2d(batch[key], 2) if key in self.config.halved else batch[key]
            points.append(camera(0 * pictures if self.config.is_blind else pictures))
        felt = state + 0.02 * self.training * torch.randn_like(state)
        moves = self.layers(torch.cat([*points, felt], 1)).view(len(state), len(self.spreads), -1)
        return state[:, None] + self.spreads * moves


def make_keypoints_pre_post_processors(config: KeypointsConfig, dataset_stats: dict | None = None):
    return make_default_pre_post_processors(config, dataset_stats)
