"""What every request passes through, outermost first: observe, key, deadline, body limit."""
