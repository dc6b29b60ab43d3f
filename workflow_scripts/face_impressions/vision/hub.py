"""Backbones from the Hugging Face hub. Only JSON and safetensors are ever fetched."""

from collections.abc import Sequence
from pathlib import Path

from face_impressions.errors import InputError

BACKBONE_FILES = ("config.json", "model.safetensors")
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")


def hub_folder(name: str, revision: str, names: Sequence[str] = BACKBONE_FILES) -> Path:
    """The backbone's folder in the hub's cache. Once it is there, no network is needed."""
    from huggingface_hub import hf_hub_download

    try:
        files = [hf_hub_download(name, file, revision=revision) for file in names]
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot fetch {name} at revision {revision} from the Hugging Face hub ({cause}). "
            f"Check both, or put its {' and '.join(names)} in a folder and give that as "
            "`backbone`, with `revision: null`."
        ) from error
    return Path(files[0]).parent
