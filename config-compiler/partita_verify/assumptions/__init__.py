"""What the kernel's proofs assume of a blob, as docs/proof-assumptions.md names it. No description is consulted."""
