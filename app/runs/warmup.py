"""Importing this module trains and renders once, so that lazy initialization does not delay the first
request.
"""

from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.dataset import Points

from .worker_tasks import SliceRequest, run_slices

run_slices([(read_spec({"kind": "network"}), SliceRequest(None, steps=10, visualizations=[Points()]))])
