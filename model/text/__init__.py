"""Words, values, sentences, marks, tokens and windows of a text, each defined once."""
