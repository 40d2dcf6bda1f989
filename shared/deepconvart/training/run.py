"""A training run in its folder: the log, sample sheets and checkpoints, on one process or under torchrun."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import distributed
from torchvision.utils import make_grid

from deepconvart.errors import OutputError
from deepconvart.files import write_atomically
from deepconvart.images import encode
from deepconvart.networks.tensors import to_array
from deepconvart.training.config import TrainConfig
from deepconvart.training.loop import Trainer

SHEET_COLUMNS = 8


@contextmanager
def processes() -> Iterator[bool]:
    """Join the others if torchrun started this process. Yields whether this is the one that writes."""
    if not distributed.is_torchelastic_launched():
        yield True
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield distributed.get_rank() == 0
    finally:
        distributed.destroy_process_group()


def run(
    trainer: Trainer, network: str, folder: Path, every: int, writes: bool, report: Callable[[float], None]
) -> None:
    """Train to the last step, from the folder's checkpoint if it has one."""
    checkpoint, metadata = folder / "checkpoint.safetensors", _metadata(network, trainer.config)
    if checkpoint.exists():
        with safe_open(checkpoint, "pt") as file:
            if file.metadata() != metadata:
                raise OutputError(f"{folder} is a run of {file.metadata()['plan']}: repeat that, or use another folder")
        trainer.restore(load_file(checkpoint))
    log = folder / "losses.jsonl"
    lines = log.read_text().splitlines(keepends=True)[: trainer.step] if log.exists() else []
    for losses in trainer.steps():
        lines.append(json.dumps({"step": trainer.step, **losses}) + "\n")
        if writes and (trainer.step % every == 0 or trainer.step == trainer.config.steps):
            write_atomically(log, "".join(lines).encode())
            encode.save(_sample_sheet(trainer), folder / f"samples-{trainer.step:06}.jpg")
            write_atomically(checkpoint, save({name: x.contiguous() for name, x in trainer.state().items()}, metadata))
        report(trainer.step / trainer.config.steps)


def _metadata(network: str, config: TrainConfig) -> dict[str, str]:
    """Return what identifies a run in its checkpoint, named as the command's options are."""
    options = {"steps": config.steps, "batch": config.batch, "crop": config.crop, "rate": config.lr}
    return {"plan": json.dumps({"network": network, **options, "seed": config.seed})}


@torch.no_grad()
def _sample_sheet(trainer: Trainer) -> Image.Image:
    """Return a grid of results, always for the same batch, so that sheets can be compared."""
    objective = trainer.objective.eval()
    rows = objective.examples(trainer.on_device(objective.sample_batch(np.random.default_rng(0), 1)))
    objective.train()
    columns = min(SHEET_COLUMNS, len(rows[0]))
    return Image.fromarray(to_array(make_grid(torch.cat([row[-columns:] for row in rows]), columns)[None]))
