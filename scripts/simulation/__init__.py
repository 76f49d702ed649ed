"""The random data sets that `Auto` learns from: a latent distribution, maps, and noise.

Every shape, weight and strength is drawn at random. No generator of `intdim.datasets` or of
benches/families is used: nothing here renders an image or models an instrument.
"""
