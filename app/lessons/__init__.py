"""Loads, verifies and grades lessons. Each lesson is a directory with `lesson.toml` and one Markdown file per
language.

See docs/lessons.md.
"""
