"""Times every feature through the window and the command line. `__main__.py` says how to run it."""
