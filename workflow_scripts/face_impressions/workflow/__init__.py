"""What the rules need: the plan of a study, fingerprints, downloads and the job wrapper."""
