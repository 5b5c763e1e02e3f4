"""The papers' LSTM readers."""
