"""What each menu entry and key does. A command may raise UserError, which the status bar then shows."""
