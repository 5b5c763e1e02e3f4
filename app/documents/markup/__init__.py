"""Reads HTML, Markdown and e-mail as a browser or a mail client shows them."""
