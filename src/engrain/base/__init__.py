"""What every other part needs: errors, text, time, progress and files."""
