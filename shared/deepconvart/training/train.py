"""Training a network on folders of pictures, to a folder that DEEPCONVART_WEIGHTS_DIR can name."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from deepconvart.architecture import ModelName, VggDepth
from deepconvart.errors import SettingError, StyleError
from deepconvart.files import check_writable, write_atomically
from deepconvart.images.folders import pictures_in
from deepconvart.networks.deepconvart import DeepConvArt
from deepconvart.networks.encoders import VggEncoder
from deepconvart.networks.stylebank import StyleBank
from deepconvart.networks.subject import SubjectNet
from deepconvart.networks.ustyle import UStyle
from deepconvart.runtime import weights
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.torch_engine import load_into
from deepconvart.runtime.weights import Weights
from deepconvart.styles import learned
from deepconvart.styles.names import check_name
from deepconvart.styles.style import Painting
from deepconvart.training.calibrate import RangeObserver, set_gains
from deepconvart.training.config import TrainConfig
from deepconvart.training.crops import Sources, sample_crops
from deepconvart.training.labelled import LabelledPhotos
from deepconvart.training.learn import bank_arrays, start_from_closest
from deepconvart.training.loop import Objective, Trainer
from deepconvart.training.objectives.deepconvart import DeepConvArtObjective
from deepconvart.training.objectives.stylebank import StyleBankObjective
from deepconvart.training.objectives.subject import SubjectObjective, start_from_imagenet
from deepconvart.training.objectives.ustyle import UStyleObjective
from deepconvart.training.run import processes, run

MAX_BANKS = 200
CALIBRATION_STEPS = 16


def train(
    network: ModelName,
    photos: Path,
    targets: Path,
    folder: Path,
    config: TrainConfig,
    depth: VggDepth,
    fresh: bool,
    every: int,
    report: Callable[[float], None],
) -> Path | None:
    """Train a network, from the current weights unless `fresh`.

    Return the weights' file, in the process that writes it. `targets` is the folder of paintings, or for the subject
    network that of the photos' masks.
    """
    if network not in {"subject", "ustyle"} and config.batch % 2:
        raise SettingError(f"batch={config.batch}: each photo serves two results, so it must be even")
    check_writable(folder / MODELS[network].weights)
    architecture = "vgg19" if (network, depth) == ("vgg", 19) else network
    photo_files, painting_files = pictures_in(photos), [] if network == "subject" else pictures_in(targets)
    styles = _bank_paintings(painting_files) if network == "stylebank" else {}
    with processes() as writes:
        module = _starting_network(network, architecture, fresh, config, [*photo_files, *painting_files])
        objective: Objective
        if isinstance(module, DeepConvArt):
            objective = DeepConvArtObjective(module, config, photo_files, painting_files)
        elif isinstance(module, SubjectNet):
            objective = SubjectObjective(module, config, LabelledPhotos(photos, targets))
        elif isinstance(module, UStyle):
            objective = UStyleObjective(module, config, photo_files, painting_files)
        else:
            objective = StyleBankObjective(module, config, photo_files, [each.pixels for each in styles.values()])
            for number, painting in enumerate([] if fresh else styles.values()):
                start_from_closest(objective, number, painting)
        trainer = Trainer(objective, config)
        run(trainer, architecture, folder, every, writes, report)
    if not writes:
        return None

    path = folder / MODELS[network].weights
    write_atomically(path, weights.pack_weights(_finished_weights(trainer, architecture)))
    if isinstance(objective, StyleBankObjective):
        weights.fingerprint.cache_clear()  # the run may have replaced the weights that it began from
        for number, (name, painting) in enumerate(styles.items()):
            file = learned.pack(painting, bank_arrays(objective.bank(number)), weights.fingerprint("stylebank", path))
            write_atomically(folder / "styles" / f"{name}{learned.SUFFIX}", file)
    return path


def _bank_paintings(files: list[Path]) -> dict[str, Painting]:
    if len(files) > MAX_BANKS:
        raise StyleError(f"Each painting gets a bank, so there may be at most {MAX_BANKS}, not {len(files)}")
    named = {check_name(file.stem): file for file in files}
    if len(named) < len(files):
        raise StyleError("Each painting's file name becomes its style's name, and two of them are alike")
    return {name: Painting(file) for name, file in named.items()}


def _starting_network(
    network: ModelName, architecture: str, fresh: bool, config: TrainConfig, pictures: Sources
) -> DeepConvArt | StyleBank | SubjectNet | UStyle:
    torch.manual_seed(config.seed)
    module = MODELS[architecture].build()
    if fresh:
        load_into(module, weights.backbone_of(architecture), whole=False)
        if isinstance(module, SubjectNet):
            start_from_imagenet(module)
        elif isinstance(module.encoder, VggEncoder):
            random = np.random.default_rng(config.seed)
            set_gains(
                module.encoder,
                (sample_crops(pictures, config.batch, config.crop, random) for _ in _calibration_steps(config)),
            )
        return module
    current = weights.load_weights(network)
    if current.architecture != architecture:
        raise SettingError("The current weights are for another depth of VGG: pass --fresh")
    return load_into(module, current.parameters)


@torch.no_grad()
def _finished_weights(trainer: Trainer, architecture: str) -> Weights:
    objective, random = trainer.objective.eval(), np.random.default_rng(trainer.config.seed)
    with RangeObserver(objective.network) as observer:
        for _ in _calibration_steps(trainer.config) if MODELS[architecture].int8 else ():
            objective.examples(trainer.on_device(objective.sample_batch(random, 1)))
    pretrained, state = weights.backbone_of(architecture), objective.network.state_dict()
    own = {name: x.cpu().numpy() for name, x in state.items() if name not in pretrained and x.is_floating_point()}
    return Weights(architecture, own, observer.ranges())


def _calibration_steps(config: TrainConfig) -> range:
    return range(min(config.steps, CALIBRATION_STEPS))
