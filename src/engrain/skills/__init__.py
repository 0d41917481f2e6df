"""Skills: storing, matching and distilling them."""
