"""The SQLite database and its disk quotas."""
