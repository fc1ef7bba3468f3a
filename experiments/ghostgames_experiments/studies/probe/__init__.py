"""The study of what a hidden state holds."""
