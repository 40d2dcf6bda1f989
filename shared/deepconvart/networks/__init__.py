"""The torch modules. Images are RGB in [0, 1], shaped (batch, 3, height, width), with sides a multiple of 16."""
