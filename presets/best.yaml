# The most accurate model: kernel ridge on each of three backbones.
#   snakemake --configfile presets/best.yaml

features:
  siglip2-large: {close_up: 0.6, precision: int8}
  dinov2-large: {precision: int8}

models:
  large: &ridge {features: siglip2-large, learner: kernel_ridge, logit: true, across_traits: true}
  dino: {<<: *ridge, features: dinov2-large}

ensemble:
  members: [ridge, large, dino]
