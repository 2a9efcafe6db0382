"""The gallery. Each module here is one exhibit, at /gallery/NAME; docs/gallery.md shows how to add one."""
