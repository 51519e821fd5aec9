"""Text recognition: a page's picture in, its words, ruled lines and tick boxes out. See `docs/reference/forms.md`."""
