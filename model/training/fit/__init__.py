"""The training loop: its step, losses, optimiser and saved state."""
