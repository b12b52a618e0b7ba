"""Parsed files as rows and columns of text, with the numbers and words in them."""
