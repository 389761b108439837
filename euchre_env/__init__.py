"""Reinforcement learning on the card game Euchre."""

import lazy_loader

__version__ = "0.4.0"

# The stub's names load on first use, so that `euchre --help` waits for no Numba or PettingZoo.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
