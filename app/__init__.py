"""The product without a screen: cases, review, store, import, export and the command line."""
