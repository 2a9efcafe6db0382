"""What surrounds the app on a network: the listener, headers, compression, admission and the log."""
