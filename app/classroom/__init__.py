"""Rooms, users, assignments, uploads and the other data that the server stores for a class."""
