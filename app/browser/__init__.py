"""The Python side of the browser engine. It runs in a Web Worker, under Pyodide."""
