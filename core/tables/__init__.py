"""Reads tables from real-world CSV, TSV and XLSX files."""
