"""`engrain view`: the page, and the operations behind it, served on loopback."""
