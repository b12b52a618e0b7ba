"""The results, one section to a module: numbers, tables, figures and sentences."""
