"""An engine whose memory is a server's, and what passes between the two."""
