"""What a reviewer can do. Each verb reads a `Review` and returns the `Change` that the workspace then stores."""
