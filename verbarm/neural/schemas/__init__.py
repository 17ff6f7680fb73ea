"""X-schemas made of focal clusters, after Shastri et al. (1999), §3. Start with `library.xs`."""
