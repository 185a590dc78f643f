"""Apart from the package's other names, so that any layer may import it."""

__version__ = "0.4.0"
