"""What a language model makes of memory, checked and logged in the background."""
