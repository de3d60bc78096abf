"""The settings of the Encoder for each named set of features. Superpixels are SLIC unless said."""

from typing import Any

from hybridlab.images.encoder import PAPER_CUES

FEATURES: dict[str, dict[str, Any]] = {
    "classic": {},
    "ncut": {"superpixels": "ncut"},
    "ncut-long": {"superpixels": "ncut-long"},
    "dino": {"cues": ("dino", "position")},
    **{f"no {cue}": {"cues": tuple(c for c in PAPER_CUES if c != cue)} for cue in PAPER_CUES},
}
