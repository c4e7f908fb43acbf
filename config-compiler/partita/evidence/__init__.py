"""The folder that `partita evidence` writes for a certifier."""
