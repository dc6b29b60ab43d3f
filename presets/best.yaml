# The most accurate model: three backbones, each on the whole frame and a close-up.
#   snakemake --configfile presets/best.yaml

features:
  siglip2-large: {close_up: 0.6, precision: int8}
  dinov2-large: {close_up: 0.6, precision: int8}

models:
  large: &ridge {features: siglip2-large, learner: kernel_ridge, logit: true, across_traits: true}
  dino: {<<: *ridge, features: dinov2-large}

ensemble:
  members: [ridge, large, dino]
