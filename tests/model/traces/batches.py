"""Batches of the shapes that each family's processor makes, for images of meshplan's default size."""

import torch
from few_layers import AUDIO_TOKEN, FIRST_WORD, IMAGE_TOKEN, VOCAB

SIDE = 448


def image_inputs(config, images: int) -> tuple[dict, int]:
    """The tower's inputs, and the tokens that each image becomes."""
    vision = config.vision_config
    if config.model_type == "gemma3n":
        return {"pixel_values": torch.zeros(images, 3, 768, 768)}, 256
    if config.model_type == "gemma4":
        places = torch.cartesian_prod(torch.arange(60), torch.arange(42)).repeat(images, 1, 1)
        pixels = torch.zeros(images, 60 * 42, 3 * vision.patch_size**2)
        return {"pixel_values": pixels, "image_position_ids": places}, 20 * 14
    if config.model_type == "internvl":
        return {"pixel_values": torch.zeros(images, 3, SIDE, SIDE)}, 256
    side = SIDE // vision.patch_size
    if config.model_type == "mistral3":
        inputs = {"pixel_values": torch.zeros(images, 3, SIDE, SIDE), "image_sizes": torch.full((images, 2), SIDE)}
    else:
        patch = (3, vision.patch_size, vision.patch_size)
        pixels = torch.zeros(images * side**2, *patch)
        if config.model_type != "kimi_k25":
            pixels = pixels.flatten(1).repeat(1, vision.temporal_patch_size)
        inputs = {"pixel_values": pixels, "image_grid_thw": torch.tensor([[1, side, side]] * images)}
    return inputs, side**2 // 4


def inputs(config, sequences: int, seq_len: int, images: int = 0, audio_seconds: int = 0) -> dict:
    tokens = torch.randint(FIRST_WORD, VOCAB, (sequences, seq_len))
    batch = {"input_ids": tokens, "labels": tokens}
    if config.model_type == "whisper":
        return {"labels": tokens, "input_features": torch.zeros(sequences, config.num_mel_bins, 3000)}
    if images:
        pixels, each = image_inputs(config, sequences * images)
        for image in range(images):
            tokens[:, image * (each + 1) : image * (each + 1) + each] = IMAGE_TOKEN
        batch |= pixels
        if config.model_type.startswith("qwen"):
            batch["mm_token_type_ids"] = (tokens == IMAGE_TOKEN).long()
    if audio_seconds:
        frames = 100 * audio_seconds
        tokens[:, -getattr(config, "audio_soft_tokens_per_image", frames // 4) :] = AUDIO_TOKEN
        batch["input_features"] = torch.zeros(sequences, frames, 128)
        batch["input_features_mask"] = torch.ones(sequences, frames, dtype=torch.bool)
    return batch
