"""The window. Widgets show what `app` derives, and change a case only through its verbs."""
