"""Finds the wrong step in notes: files in, one finding for each link out."""
