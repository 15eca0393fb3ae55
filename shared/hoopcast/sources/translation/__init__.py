"""Every provider's translator is built from these cell parsers, play labels and table makers."""
