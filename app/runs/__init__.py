"""Active runs on the server: their control, scheduling and streaming."""
