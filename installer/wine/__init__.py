"""Checks the Windows build on Linux, under Wine: `python -m installer.wine`."""
