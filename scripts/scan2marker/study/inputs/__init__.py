"""The kinds of input. Each module here but `base` defines one, as its `INPUT`."""
