"""Our forward pass and preprocessing, against `transformers`."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from face_impressions.config.features import Features
from face_impressions.errors import InputError
from face_impressions.files.tensors import write_arrays
from face_impressions.numerics import dense, int8
from face_impressions.vision import hardware
from face_impressions.vision.feature_store import gather_chunks, read_features, stacked
from face_impressions.vision.features import FeatureExtractor
from face_impressions.vision.pooling import layer_pools
from toy import TINY_BACKBONE, randomised

SHAPE = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "patch_size": 8}
SETTINGS = {"image_size": 56, "crop": 1.0, "layer_pools": [-2, -1], "precision": "float32"}
PHOTOS = [
    Image.fromarray(pixels)
    for pixels in np.random.default_rng(0).integers(0, 256, (5, 90, 90, 3), dtype=np.uint8)
]


def extract(backbone, photos=PHOTOS, **changes):
    return stacked(
        list(
            FeatureExtractor(backbone, Features.of({"backbone": "-"} | SETTINGS | changes)).batches(
                photos
            )
        )
    )


def assert_same(ours, output, patches):
    expected = {"pooled": output.pooler_output}
    expected |= layer_pools([tokens[:, -patches:] for tokens in output.hidden_states[-2:]])
    assert ours.keys() == expected.keys()
    for name, part in expected.items():
        np.testing.assert_allclose(ours[name], part.detach(), atol=1e-4)


def siglip(folder, trained_size, vocabulary=9):
    vision = SHAPE | {"intermediate_size": 48, "image_size": trained_size}
    text = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 4}
    config = transformers.SiglipConfig(
        vision_config=vision, text_config=text | {"vocab_size": vocabulary}
    )
    return randomised(config, folder).vision_model


@pytest.mark.parametrize("onednn", {False, dense.ONEDNN})
@pytest.mark.parametrize("trained_size", [56, 32])
def test_siglip(tmp_path, trained_size, onednn, monkeypatch):
    monkeypatch.setattr(dense, "ONEDNN", onednn)
    model = siglip(tmp_path, trained_size)
    processor = transformers.SiglipImageProcessorPil(size={"height": 56, "width": 56}, resample=2)
    pixels = processor(PHOTOS, return_tensors="pt")
    output = model(**pixels, output_hidden_states=True, interpolate_pos_encoding=True)
    assert_same(extract(tmp_path), output, 49)


def test_siglip_1_resizes_bicubically_to_a_size_that_its_patches_need_not_fill(tmp_path):
    model = siglip(tmp_path, 60, vocabulary=32_000)
    processor = transformers.SiglipImageProcessorPil(size={"height": 60, "width": 60})
    output = model(**processor(PHOTOS, return_tensors="pt"), output_hidden_states=True)
    assert_same(extract(tmp_path, image_size=60), output, 49)
    as_trained = extract(tmp_path, image_size=60, resample="bilinear")
    assert np.abs(as_trained["pooled"] - output.pooler_output.detach().numpy()).max() > 0.01


@pytest.mark.parametrize("swiglu", [False, True])
def test_dinov2(tmp_path, swiglu):
    config = transformers.Dinov2Config(**SHAPE, image_size=80, use_swiglu_ffn=swiglu)
    model = randomised(config, tmp_path)
    processor = transformers.BitImageProcessorPil(
        size={"shortest_edge": 64},
        crop_size=56,
        image_mean=[0.485, 0.456, 0.406],
        image_std=[0.229, 0.224, 0.225],
    )
    output = model(**processor(PHOTOS, return_tensors="pt"), output_hidden_states=True)
    assert_same(extract(tmp_path, crop=0.875), output, 49)


@pytest.mark.parametrize("side", [4, 7, 14])
def test_layer_pools_are_area_means_of_normalised_tokens(side):
    tokens = np.random.default_rng(side).normal(2, 3, (side, side, 6))
    ours = layer_pools([torch.tensor(tokens).float().flatten(0, 1)[None]])
    normed = (tokens - tokens.mean(-1, keepdims=True)) / tokens.std(-1, keepdims=True)
    cells = normed.repeat(4, 0).repeat(4, 1).reshape(4, side, 4, side, 6).mean(axis=(1, 3))
    expected = {
        "whole": cells.mean(axis=(0, 1)),
        "centre": cells[1:3, 1:3].mean(axis=(0, 1)),
        "grid": (cells + cells[:, ::-1])[:, :2] / 2,
    }
    for name, pooled in expected.items():
        np.testing.assert_allclose(ours[name][0], pooled.ravel(), atol=1e-4)


def test_a_close_up_is_the_pools_of_a_tighter_crop():
    both, tight = extract(TINY_BACKBONE, close_up=0.5), extract(TINY_BACKBONE, crop=0.5)
    np.testing.assert_array_equal(both["close_centre"], tight["centre"])
    np.testing.assert_array_equal(both["grid"], extract(TINY_BACKBONE)["grid"])


def test_a_face_has_the_same_features_alone_and_in_a_batch():
    alone, together = (extract(TINY_BACKBONE, photos) for photos in (PHOTOS[2:3], PHOTOS))
    np.testing.assert_allclose(alone["grid"][0], together["grid"][2], atol=1e-5)


def test_bfloat16_stays_close_to_float32():
    exact, fast = (extract(TINY_BACKBONE, precision=name) for name in ("float32", "bfloat16"))
    assert 0 < np.abs(exact["grid"] - fast["grid"]).max() < 0.05


def test_hardware_without_bfloat16_rounds_as_hardware_with_it(monkeypatch):
    exact, native = (extract(TINY_BACKBONE, precision=name) for name in ("float32", "bfloat16"))
    monkeypatch.setattr(hardware, "has_bfloat16", lambda _: False)
    emulated = extract(TINY_BACKBONE, precision="bfloat16")
    gaps = [np.abs(native["grid"] - other["grid"]).mean() for other in (emulated, exact)]
    assert gaps[0] < gaps[1] / 4


@pytest.mark.parametrize("native", {False, int8.has_int8(torch.device("cpu"))})
@pytest.mark.parametrize("by_token", [False, True])
def test_int8_survives_outlier_channels_and_ignores_the_batch(monkeypatch, native, by_token):
    monkeypatch.setattr(int8, "has_int8", lambda _: native)
    torch.manual_seed(0)
    inputs, weight, bias = torch.randn(3, 20, 96), torch.randn(40, 96), torch.randn(40)
    inputs[..., 5] *= 20
    gelu = "" if by_token else "tanh"
    layer, exact = (
        int8.Int8Linear(weight, bias, 20, by_token),
        dense.linear(inputs, weight, bias, gelu),
    )
    assert 0 < (layer(inputs, gelu) - exact).norm() < 0.02 * exact.norm()
    torch.testing.assert_close(layer(inputs[1:2], gelu), layer(inputs, gelu)[1:2])


@pytest.mark.skipif(not dense.ONEDNN, reason="there are no integer kernels here")
def test_the_largest_integer_sums_are_exact_without_vnni_instructions():
    code = """
import torch
from face_impressions.numerics.int8 import Int8Linear, hadamard_rotate
ones = hadamard_rotate(torch.ones(64, 64))  # turned once more, every level is the largest
for sign in (1, -1):
    outputs = Int8Linear(sign * ones, torch.zeros(64), 64, False)(ones[None])
    torch.testing.assert_close(outputs, torch.full((1, 64, 64), sign * 64.0))
"""
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, check=True
    )


def test_int8_features_stay_close_to_float32():
    exact, fast = (extract(TINY_BACKBONE, precision=name) for name in ("float32", "int8"))
    assert 0 < np.abs(exact["grid"] - fast["grid"]).mean() < 0.02


def test_chunks_of_two_precisions_are_never_joined(tmp_path):
    for name in ("float32", "bfloat16"):
        write_arrays(tmp_path / name, {"x": np.zeros((1, 1))}, precision=name)
    with pytest.raises(InputError, match="differ in precision"):
        gather_chunks([tmp_path / "float32", tmp_path / "bfloat16"], tmp_path / "all")


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"image_size": 50}, "not a multiple of the 8 px"), ({"layer_pools": [-9]}, "reaches past")],
)
def test_settings_that_do_not_fit_the_backbone_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        extract(TINY_BACKBONE, **changes)


def test_chunks_are_joined_by_stimulus_id(tmp_path):
    common = {"image_folder": "images", "preprocessing": {}, "precision": "", "computed_on": ""}
    write_arrays(tmp_path / "a", {"x": np.array([[10], [2]])}, stimuli=["10", "2"], **common)
    write_arrays(tmp_path / "b", {"x": np.array([[1]])}, stimuli=["1"], **common)
    gather_chunks([tmp_path / "a", tmp_path / "b"], tmp_path / "all")
    assert read_features(tmp_path / "all", ["1", "2", "10"])["x"].ravel().tolist() == [1, 2, 10]
    with pytest.raises(InputError, match="images: no image for the rated stimulus 3"):
        read_features(tmp_path / "all", ["1", "3"])
