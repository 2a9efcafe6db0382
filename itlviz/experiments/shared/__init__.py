"""What every experiment builds on: settings, edits, runs and pictures."""
