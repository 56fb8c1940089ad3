# Settings for lerobot-train: a small ACT that learns from state on one core. See docs/learning.md.
dataset:
  repo_id: local/demos # Only a name: --dataset.root says where it is.
policy:
  type: act
  device: cpu
  push_to_hub: false
  # An episode has about 100 frames. It plans half of one, and looks again after a quarter.
  chunk_size: 48
  n_action_steps: 24
  # The default is sized for pictures.
  dim_model: 128
  dim_feedforward: 256
  n_heads: 4
  n_encoder_layers: 2
  pretrained_backbone_weights: null
  # The expert does a layout in one way only, so there is no style to encode, and no noise to resist.
  use_vae: false
  dropout: 0.0
  # It keeps training stable at the high learning rate below.
  pre_norm: true
steps: 2500
batch_size: 32
log_freq: 250
num_workers: 0
# ACT's own preset is a constant rate of 0.00001, meant for a hundred thousand steps.
use_policy_training_preset: false
optimizer:
  type: adamw
  lr: 0.002
scheduler:
  type: cosine_decay_with_warmup
  num_warmup_steps: 100
  num_decay_steps: 2500
  peak_lr: 0.002
  decay_lr: 0.00001
