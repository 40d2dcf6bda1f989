"""Our Gatys beside the textbook's, on one loss at 512 px: python -m benchmarks.gatys PHOTO PAINTING

The textbook takes 300 steps of L-BFGS from the photo, with a history of 100, in float32.
"""

import sys
from time import perf_counter

import numpy as np
import torch
from PIL import Image, ImageOps

import deepconvart
from deepconvart.methods.gatys.objective import GatysLoss
from deepconvart.methods.gatys.optimise import descend
from deepconvart.networks.tensors import from_array
from deepconvart.runtime.torch_engine import frozen_vgg

SIDE, STEPS = 512, 300


class Textbook(GatysLoss):
    def features(self, image):
        return self.vgg.read(image.contiguous(), zeros=True)


if __name__ == "__main__":
    photo, painting = (Image.open(path).convert("RGB") for path in sys.argv[1:3])
    photo, vgg = ImageOps.contain(photo, (SIDE, SIDE)), frozen_vgg().to(memory_format=torch.contiguous_format)
    loss = Textbook(vgg, np.asarray(photo), [(np.asarray(painting), 1)])
    started = perf_counter()
    for step, best in enumerate(descend(loss, from_array(np.asarray(photo)), STEPS, history=100), start=1):
        if step % 50 == 0:
            print(f"Textbook, step {step}: {perf_counter() - started:.0f} s, loss {loss(best.clamp(0, 1)):.4f}")

    deepconvart.paint(photo, painting, method="gatys", size=SIDE, steps=1)  # to load the networks
    for steps in (60, 150):
        started = perf_counter()
        result = deepconvart.paint(
            photo, painting, method="gatys", size=SIDE, steps=steps, gentle_faces=False, subject="painted"
        )
        print(f"Ours, steps={steps}: {perf_counter() - started:.0f} s, loss {loss(from_array(np.asarray(result))):.4f}")
