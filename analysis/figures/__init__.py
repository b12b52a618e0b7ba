"""What the figures draw, and their marks and colours."""
