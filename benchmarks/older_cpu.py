"""`impressions` on a processor that is made to look older, by `ONEDNN_MAX_CPU_ISA` and this."""

from unittest.mock import patch

from face_impressions.cli import program

if __name__ == "__main__":
    with patch("face_impressions.vision.hardware.has_bfloat16", return_value=False):
        program()
