"""Reads files that are nothing but text: plain, or delimited into cells."""
