"""Files and feed replies in, an `Archive` out. Each provider has a module that only translates."""
