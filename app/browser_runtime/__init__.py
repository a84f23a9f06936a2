"""The server's side of the browser engine's runtime: its files, and the leases for downloading them."""
