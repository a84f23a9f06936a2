"""Single neurons, and the classic constructions for Boolean functions and universal approximation."""
