"""Cases in, files out."""
