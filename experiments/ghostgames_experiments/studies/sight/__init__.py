"""The study of limited sight."""
