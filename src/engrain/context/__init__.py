"""From a question to a text: candidates, packing, layers and fingerprints."""
