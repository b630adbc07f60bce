"""`hipsec compare`: schemes of equal strength side by side, with the bounds of their estimates."""
