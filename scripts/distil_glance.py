"""Teach the default model to glance: to give nearly its usual vector from a smaller picture.

python scripts/distil_glance.py FOLDER_OF_UNLABELLED_CLIPS

Only the position table and an offset to the output are learned, so both looks share one network.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from transformers import SiglipVisionModel

from streamseek.files.tracks import Embedder
from streamseek.ingest.files import read_frames, videos_in
from streamseek.ingest.pictures import model_picture
from streamseek.models.runtime import patches
from streamseek.models.siglip import GLANCE, MODEL, Siglip
from streamseek.search.memory.base import STEP_SECONDS

BATCH = 8
HELD_OUT = 96
EVERY_STEPS = 8
GRID = Siglip.profile.glance.side // 16


def examples(folder):
    embedder = Embedder(Siglip())
    for video in videos_in(folder):
        track = embedder.track(video)
        step = 0
        for seconds, frame in read_frames(video):
            if seconds >= step * STEP_SECONDS - 1e-3 and step < len(track):
                yield patches(model_picture(frame.to_image(), Siglip.profile.glance.side))[0], track[step]
                step += EVERY_STEPS


def main(folder):
    torch.manual_seed(0)
    model = SiglipVisionModel.from_pretrained(MODEL.repo, revision=MODEL.revision).requires_grad_(False).eval()
    pictures, targets = (torch.from_numpy(np.stack(column)) for column in zip(*examples(folder)))
    # Taking the nearest rows of the table starts far better than interpolating them.
    nearest = np.linspace(0, 13, GRID).round().astype(int)
    table = model.embeddings.position_embedding.weight.reshape(14, 14, -1)
    positions = table[nearest][:, nearest].reshape(GRID * GRID, -1).clone().requires_grad_()
    offset = torch.zeros(targets.shape[1], requires_grad=True)
    embed = model.embeddings.patch_embedding

    def cosine(rows):
        tokens = torch.nn.functional.linear(pictures[rows], embed.weight.flatten(1), embed.bias) + positions
        with torch.autocast("cpu", torch.bfloat16):
            pooled = model.head(model.post_layernorm(model.encoder(inputs_embeds=tokens).last_hidden_state))
        return torch.cosine_similarity(torch.nn.functional.normalize(pooled.float()) + offset, targets[rows]).mean()

    batches = (HELD_OUT + torch.randperm(len(pictures) - HELD_OUT)).split(BATCH)
    optimizer = torch.optim.Adam([{"params": [positions], "lr": 0.004}, {"params": [offset], "lr": 0.0003}])
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(batches))
    with torch.no_grad():
        before = cosine(slice(HELD_OUT)).item()
    for rows in batches:
        optimizer.zero_grad()
        (1 - cosine(rows)).backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        print(
            f"Cosine to the careful look, on held-out clips: {before:.3f} before, {cosine(slice(HELD_OUT)):.3f} after"
        )
    save_file({"positions": positions.detach().numpy(), "offset": offset.detach().numpy()}, GLANCE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
