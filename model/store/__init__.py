"""Models on disk: the config, folders, the catalogue and Hugging Face checkpoints."""
