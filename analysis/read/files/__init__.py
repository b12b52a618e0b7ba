"""Which files to read, their bytes, and how large they may be."""
