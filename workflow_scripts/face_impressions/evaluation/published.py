"""The best published scores on OMI, on the splits that `ratings.splits` reproduces."""

SOURCE = "face-trait-transformer (Fernandez, 2026)"

# By protocol, statistic and metric. Cross-validation is of DINOv2 ViT-G heads; the primary split
# adds a fine-tuned ViT-L.
SUMMARY = {
    ("cv", "mean", "r2"): 0.734,
    ("cv", "median", "r2"): 0.764,
    ("cv", "mean", "r"): 0.853,
    ("primary", "mean", "r"): 0.857,
    ("primary", "median", "r"): 0.897,
    ("primary", "mean", "r2"): 0.738,
}

# Ten-fold r and R².
BY_TRAIT = {
    "age": (0.9713, 0.9426),
    "alert": (0.7624, 0.5803),
    "asian": (0.9077, 0.8231),
    "attractive": (0.8452, 0.713),
    "black": (0.93, 0.8576),
    "cute": (0.9457, 0.8942),
    "dominant": (0.9159, 0.8387),
    "dorky": (0.795, 0.6299),
    "electable": (0.9296, 0.864),
    "familiar": (0.6535, 0.4136),
    "gay": (0.8277, 0.6835),
    "gender": (0.9765, 0.9531),
    "godly": (0.7596, 0.5746),
    "hair-color": (0.9225, 0.8489),
    "happy": (0.9396, 0.8819),
    "hispanic": (0.8342, 0.6956),
    "islander": (0.8831, 0.7794),
    "liberal": (0.8323, 0.6918),
    "long-haired": (0.9583, 0.9179),
    "looks-like-you": (0.6345, 0.3922),
    "memorable": (0.6434, 0.4053),
    "middle-eastern": (0.8765, 0.767),
    "native": (0.8539, 0.7283),
    "outdoors": (0.9245, 0.8546),
    "outgoing": (0.9159, 0.8385),
    "privileged": (0.7973, 0.634),
    "skin-color": (0.9256, 0.853),
    "smart": (0.8119, 0.6579),
    "smug": (0.8383, 0.7018),
    "trustworthy": (0.9199, 0.8461),
    "typical": (0.6844, 0.4591),
    "weight": (0.7924, 0.6255),
    "well-groomed": (0.8728, 0.7612),
    "white": (0.9174, 0.8409),
}
