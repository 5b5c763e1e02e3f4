"""Trains readers. Serving imports nothing from here."""
