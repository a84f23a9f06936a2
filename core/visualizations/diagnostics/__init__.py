"""Training diagnostics: measurements, diagnoses and suggested fixes."""
