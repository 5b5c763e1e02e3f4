"""What every request passes through, outermost first: observe, hosts, key, deadline, limits."""
