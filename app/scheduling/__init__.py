"""Admits requests into lanes, and runs their windows on the served models."""
