"""A run outside the app: as a file, a link, a script or a sheet, and replayed from any of them."""
